import java.io.File;

interface Store {
  boolean isFresh();

  boolean isOpen();

  void tidy();

  void sendAll();

  final class OnDisk implements Store {
    File file;

    public boolean isFresh() {
      return file.delete();
    }

    public boolean isOpen() {
      return file.exists();
    }

    public void tidy() {
      Runnable later = file::deleteOnExit;
      later.run();
    }

    public void sendAll() {}
  }
}
