package demo;

import java.util.ArrayList;
import java.util.List;

public class Till {
  private final List<Integer> prices = new ArrayList<>();
  private final Vault vault = new Vault();
  private int percent;
  private String password = "hunter2-till";

  public void add(int price) {
    prices.add(price);
  }

  public void join(int years) {
    if (years > 2) {
      percent = 10;
    }
  }

  public int total() {
    int sum = 0;
    for (int price : prices) {
      if (price > 0 && price < 100) {
        sum += price;
      }
    }
    int off = discount(sum);
    return sum - off;
  }

  int discount(int sum) {
    return sum * percent / vault.base();
  }

  void reset() {
    prices.clear();
  }
}
