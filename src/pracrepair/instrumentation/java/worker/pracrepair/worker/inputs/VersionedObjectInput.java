package pracrepair.worker.inputs;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.InvocationTargetException;

/** Reads the classes of one version. A plain stream would look in its caller's loader, ours. */
final class VersionedObjectInput extends ObjectInputStream {
  private final ClassLoader loader;

  private VersionedObjectInput(InputStream source, ClassLoader loader) throws IOException {
    super(source);
    this.loader = loader;
  }

  /** Opens a stream, and fails as a constructor does that is called by reflection. */
  static Object over(InputStream source, ClassLoader loader) throws InvocationTargetException {
    try {
      return new VersionedObjectInput(source, loader);
    } catch (IOException | NullPointerException thrown) {
      throw new InvocationTargetException(thrown);
    }
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass type)
      throws IOException, ClassNotFoundException {
    try {
      return Class.forName(type.getName(), false, loader);
    } catch (ClassNotFoundException primitive) {
      return super.resolveClass(type);
    }
  }
}
