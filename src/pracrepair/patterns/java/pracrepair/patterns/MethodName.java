package pracrepair.patterns;

/**
 * A method as a class file names it.
 *
 * @param owner the type that it is called on, as in {@code java/io/File}
 * @param parameters its descriptor without the result, as in {@code (Ljava/lang/String;I)}
 */
record MethodName(String owner, String name, String parameters) {
  static MethodName of(String owner, String name, String descriptor) {
    return new MethodName(owner, name, descriptor.substring(0, descriptor.indexOf(')') + 1));
  }

  static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  String signature() {
    return name + parameters;
  }

  MethodName on(String type) {
    return new MethodName(type, name, parameters);
  }
}
