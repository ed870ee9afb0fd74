package lending;

import org.springframework.cache.annotation.Cacheable;

public class Fines {
  private static final int FREE_DAYS = freeDays();

  private final int rate;

  public Fines(int rate) {
    this.rate = rate;
  }

  private static int freeDays() {
    return 14;
  }

  @Cacheable("fines")
  public int after(int days) {
    int late = Math.max(0, days - FREE_DAYS);
    return Math.min(late * rate, 500);
  }
}
