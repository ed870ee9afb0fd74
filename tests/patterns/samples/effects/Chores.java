import java.io.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import org.apache.commons.io.FileUtils;

/** A comment names what some edit of its line writes ("may"), or what none adds ("never"). */
class Chores {
  File cache;

  boolean file(File file) throws IOException {
    return file.exists(); // may: isFile( never: delete( mkdir( mkdirs( createNewFile( setReadOnly( deleteOnExit( isStale( forget(
  }

  boolean path(Path path) throws IOException {
    return Files.isReadable(path); // may: isHidden( never: deleteIfExists(
  }

  long library(File folder) throws IOException {
    FileUtils.sizeOf(folder); // never: cleanDirectory( deleteQuietly( touch( forceMkdir(
    return FileUtils.sizeOf(folder); // may: sizeOfDirectory(
  }

  boolean throughAnInterface(Store store) {
    return store == null; // may: isOpen( never: isFresh( tidy( sendAll(
  }

  Object constructor(File file, StringWriter text) throws IOException {
    return new PrintWriter(text); // may: true) never: PrintWriter(file
  }

  void process(Runtime runtime, Process child, int status) {
    runtime.gc(); // never: exit( halt(
    child.isAlive(); // never: destroy( destroyForcibly(
  }

  Object database(Statement statement, String sql) throws SQLException {
    return statement.enquoteLiteral(sql); // may: enquoteNCharLiteral( never: executeQuery(
  }

  void stream(DataOutputStream out, int number) throws IOException {
    out.flush(); // never: write( writeInt(
    out.writeInt(number); // may: writeShort( number+1
  }

  void memory(StringBuilder text, List<String> names, ByteArrayOutputStream bytes, int at) {
    text.substring(at, 2); // may: delete(
    names.add("a"); // may: remove( clear(
    bytes.reset(); // may: write(
  }

  String rendered(String name) throws IOException {
    return name; // may: render(
  }

  String render(String name) throws IOException {
    Writer text = new StringWriter();
    text.write(name);
    return text.toString();
  }

  void folder(File file) {
    file.mkdir(); // may: mkdirs( never: delete(
  }

  void target(File home, String text) throws IOException {
    File tmp = new File(home, "tmp"); // never: tmp=home; tmp=cache; cache=home; (cache, text) getParentFile(
    FileUtils.cleanDirectory(tmp); // may: tmp!=null never: (home) (cache) tmp=home tmp=cache getParentFile(
    Files.writeString(tmp.toPath(), text); // may: text.trim() never: home.toPath(
  }

  boolean isStale() {
    return cache != null && cache.delete();
  }

  void forget() {
    cache.delete();
  }
}
