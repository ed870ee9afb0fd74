package lending;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;

@DataJpaTest
class BooksTest {
  @Autowired Books books;

  @Test
  void numbersANewBook() {
    assertEquals(4, books.save(new Book("Fens", "Reed", 1)).getId());
  }

  @Test
  void leavesOutWhatIsLent() {
    assertEquals(1, books.onShelf("Marsh").size());
  }
}
