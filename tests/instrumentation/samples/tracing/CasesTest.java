package demo;

import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;

import java.util.List;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CasesTest {
  @Test void touchy() { assertEquals(0, Cases.touchy()); }
  @Test void library() { Cases.library(); }
  @Test void logIn() { Cases.logIn("hunter2-argument"); }
  @Test void uncaught() { Cases.length(null); }
  @Test void swallowed() { assertEquals(-1, Cases.swallow()); }
  @Test void beforeSuper() { new Cases.Strict(null); }
  @Test void onPool() throws Exception { assertEquals(4, Cases.elsewhere(8)); }
  @Test void oneLine() { Cases.pick(0); Cases.pick(0L); Cases.chain(List.of(2)); }
  @Test void big() { Big.medium(1); Big.huge(1); }
  @Test void saved() { assertEquals(2, Saved.twice("é")); }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void moved() { assertEquals(3, new Cases().half(6)); }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 5, 6, 8})
  void even(int number) { assertEquals(number, 2 * new Cases().half(number)); }

  @Test
  void unchanged() throws Exception {
    assertEquals(1, Cases.class.getDeclaredFields().length);
    Cases.library();
    assertFalse(String.class.getModule().isOpen("java.util", Cases.class.getModule()));
    assertThrows(ClassNotFoundException.class, () -> Class.forName("org.objectweb.asm.tree.ClassNode"));
    assertThrows(NoSuchFieldException.class, () -> org.objectweb.asm.Opcodes.class.getField("ASM9"));
  }

  @Test
  void fromTheFuture() throws Exception {
    byte[] bytes = Cases.class.getResourceAsStream("Cases.class").readAllBytes();
    bytes[7] = 120;
    assertThrows(UnsupportedClassVersionError.class, () -> new ClassLoader() {{ defineClass("demo.Cases", bytes, 0, bytes.length); }});
  }

  /** The variable table says that an object is an int, so a probe that reads it is invalid. */
  @Test
  void wrongDebugTable() throws Exception {
    String code = new String(Cases.class.getResourceAsStream("Cases.class").readAllBytes(), "ISO-8859-1");
    byte[] bytes = code.replace("\0\22Ljava/util/Random;", "\0\1I").getBytes("ISO-8859-1");
    Class<?> copy = new ClassLoader() { Class<?> defined = defineClass("demo.Cases", bytes, 0, bytes.length); }.defined;
    assertEquals(6, copy.getMethod("dice").invoke(null));
  }

  @Test
  void untraced() {
    assertThrows(ClassNotFoundException.class, () -> Class.forName("pracrepair.trace.Probe"));
  }
}

class SetUpTest {
  @BeforeAll static void prepare() { Cases.length(null); }
  @Test void never() {}
}

/** The build does not run these. */
class Extremes {
  @Test void large() { Cases.large(); }
  @Test void tenMillion() { Cases.count(10_000_000); }
  @Test void overflow() { Cases.dive(0); }
  @Test void hang() { Cases.spin(1); }
  @Test void halt() { Cases.halt(0); }

  @Test
  void spied() {
    Cases spy = spy(new Cases());
    doReturn(99).when(spy).half(2);
    assertEquals(99 + 5, spy.half(2) + spy.half(10));
  }
}
