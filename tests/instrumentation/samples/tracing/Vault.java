package demo;

class Vault {
  int combination = 4711;

  int base() {
    return 100;
  }
}
