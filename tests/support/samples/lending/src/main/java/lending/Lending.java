package lending;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
@EnableCaching
public class Lending {
  @Bean
  Fines fines() {
    return new Fines(dailyRate());
  }

  private static int dailyRate() {
    return 20;
  }
}
