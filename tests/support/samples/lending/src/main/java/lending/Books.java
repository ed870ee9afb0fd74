package lending;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

public interface Books extends JpaRepository<Book, Long> {
  @Query("select b from Book b where b.author = :author and b.copies > 0 order by b.title")
  List<Book> onShelf(String author);
}
