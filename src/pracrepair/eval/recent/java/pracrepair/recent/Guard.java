package pracrepair.recent;

import java.net.InetAddress;
import java.security.Permission;

/** Refuses every connection, listener and name lookup before it happens, and every exit. */
@SuppressWarnings("removal")
final class Guard extends SecurityManager {
  /** Set on each refusal. */
  static volatile boolean soughtHost;

  private static volatile boolean halting;

  /** Does nothing on a JDK that has no security managers. */
  static void install() {
    if ("allow".equals(System.getProperty("java.security.manager"))) {
      System.setSecurityManager(new Guard());
    }
  }

  static void halt() {
    halting = true;
    Runtime.getRuntime().halt(1);
  }

  @Override
  public void checkPermission(Permission permission) {
    if (permission.getName().equals("setSecurityManager")) {
      throw new SecurityException("A test may not replace the guard.");
    }
  }

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkConnect(String host, int port) {
    refuse();
  }

  @Override
  public void checkConnect(String host, int port, Object context) {
    refuse();
  }

  @Override
  public void checkListen(int port) {
    refuse();
  }

  @Override
  public void checkMulticast(InetAddress group) {
    refuse();
  }

  @Override
  public void checkExit(int status) {
    if (!halting) {
      throw new SecurityException("A test may not exit.");
    }
  }

  private static void refuse() {
    soughtHost = true;
    throw new SecurityException("A test may not contact a host.");
  }
}
