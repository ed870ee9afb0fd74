package lending;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity
public class Loan {
  @Id @GeneratedValue private Long id;
  @ManyToOne private Book book;
  private String reader;

  protected Loan() {}

  Loan(Book book, String reader) {
    this.book = book;
    this.reader = reader;
  }

  public Long getId() {
    return id;
  }
}
