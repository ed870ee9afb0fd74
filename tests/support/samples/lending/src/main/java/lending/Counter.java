package lending;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Counter {
  record Wish(long book, String reader) {}

  private final Desk desk;
  private final Fines fines;

  Counter(Desk desk, Fines fines) {
    this.desk = desk;
    this.fines = fines;
  }

  @GetMapping("/books")
  List<String> titles(@RequestParam String author) {
    return desk.titlesOf(author);
  }

  @PostMapping("/loans")
  Desk.Receipt lend(@RequestBody Wish wish) {
    return desk.lend(wish.book(), wish.reader());
  }

  @GetMapping("/fine")
  String fine(@RequestParam int days) {
    return fines.after(days) + " cents";
  }
}
