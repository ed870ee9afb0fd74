package lending;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
public class Book {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private Long id;

  private String title;
  private String author;
  private int copies;

  protected Book() {}

  public Book(String title, String author, int copies) {
    this.title = title;
    this.author = author;
    this.copies = copies;
  }

  public Long getId() {
    return id;
  }

  public String getTitle() {
    return title;
  }

  public int getCopies() {
    return copies;
  }

  void takeCopy() {
    copies = copies - 1;
  }
}
