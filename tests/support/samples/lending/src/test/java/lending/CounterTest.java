package lending;

import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest
class CounterTest {
  @Autowired MockMvc web;
  @MockitoBean Desk desk;

  @Test
  void asksTheDesk() throws Exception {
    when(desk.titlesOf("Reed")).thenReturn(List.of("Fens"));
    web.perform(get("/books?author=Reed")).andExpect(content().string("[\"Fens\"]"));
  }
}
