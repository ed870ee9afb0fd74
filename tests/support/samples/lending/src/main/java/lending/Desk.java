package lending;

import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;

@Service
public class Desk {
  public record Receipt(long loan, int ticket, int left, String text) {}

  private final Books books;
  private final Loans loans;
  private final int mostLoans;
  private int tickets;

  Desk(Books books, Loans loans, @Value("${lending.most-loans}") int mostLoans) {
    this.books = books;
    this.loans = loans;
    this.mostLoans = mostLoans;
  }

  public List<String> titlesOf(String author) {
    return books.onShelf(author.trim()).stream().map(book -> book.getTitle()).toList();
  }

  @Transactional
  public Receipt lend(long id, String reader) {
    Book book = books.findById(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    if (book.getCopies() < 1 || loans.countByReader(reader) >= mostLoans) {
      throw new ResponseStatusException(HttpStatus.CONFLICT);
    }
    book.takeCopy();
    Loan loan = loans.save(new Loan(book, reader));
    tickets += 1;
    return new Receipt(loan.getId(), tickets, book.getCopies(), Receipts.print(book.getTitle()));
  }
}
