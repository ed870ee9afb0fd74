package lending;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;

/** Nothing is rolled back here, so these tests pass only in an application that is as good as new. */
@SpringBootTest
@AutoConfigureMockMvc
class LendingTest {
  @Autowired MockMvc web;

  private ResultActions lend(int book) throws Exception {
    String wish = "{\"book\": " + book + ", \"reader\": \"Ann\"}";
    return web.perform(post("/loans").contentType("application/json").content(wish));
  }

  @Test
  void lendsUpToTheLimit() throws Exception {
    lend(3).andExpect(content().json("{loan: 1, ticket: 1, left: 2, text: 'R1 Peaks'}"));
    lend(3).andExpect(jsonPath("loan").value(2));
    lend(3).andExpect(status().isConflict());
  }

  @Test
  void knowsNoSuchBook() throws Exception {
    lend(9).andExpect(status().isNotFound());
  }

  @Test
  void listsWhatIsOnTheShelf() throws Exception {
    web.perform(get("/books?author=Marsh")).andExpect(content().string("[\"Tides\"]"));
  }

  @Test
  void finesLateReaders() throws Exception {
    web.perform(get("/fine?days=17")).andExpect(content().string("60 cents"));
  }

  @Test
  void capsTheFine() throws Exception {
    web.perform(get("/fine?days=300")).andExpect(content().string("500 cents"));
  }
}
