import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.Location;
import com.sun.jdi.Method;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.PrimitiveValue;
import com.sun.jdi.StackFrame;
import com.sun.jdi.StringReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.StepRequest;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Steps through a program line by line with the JDK's debugger interface. It shares nothing with
 * the tracer. Each stop prints its thread, stack depth, method, offset, line and locals.
 */
public final class Witness {
  private Witness() {}

  /** Takes a folder of classes and the name of the main class. */
  public static void main(String[] arguments) throws Exception {
    LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    settings.get("options").setValue("-ea -XX:+UseSerialGC -cp \"" + arguments[0] + "\"");
    settings.get("main").setValue(arguments[1]);
    VirtualMachine machine = connector.launch(settings);
    EventRequestManager requests = machine.eventRequestManager();
    ClassPrepareRequest loading = requests.createClassPrepareRequest();
    loading.addClassFilter(arguments[1] + "*");
    loading.enable();
    Set<ThreadReference> stepping = new HashSet<>();
    while (true) {
      EventSet events = machine.eventQueue().remove();
      LocatableEvent stop = null;
      for (Event event : events) {
        if (event instanceof VMDisconnectEvent) {
          return;
        } else if (event instanceof ClassPrepareEvent prepared) {
          for (Method method : prepared.referenceType().methods()) {
            if (!method.isAbstract() && method.location().lineNumber() > 0) {
              requests.createBreakpointRequest(method.location()).enable();
            }
          }
        } else if (event instanceof LocatableEvent located) {
          stop = located;
        }
      }
      if (stop != null && stop.location().lineNumber() > 0) {
        print(stop.thread(), stop.location());
        if (stepping.add(stop.thread())) {
          StepRequest step =
              requests.createStepRequest(
                  stop.thread(), StepRequest.STEP_LINE, StepRequest.STEP_INTO);
          step.addClassFilter(arguments[1] + "*");
          step.enable();
        }
      }
      events.resume();
    }
  }

  private static void print(ThreadReference thread, Location location)
      throws IncompatibleThreadStateException {
    StringBuilder line = new StringBuilder(thread.name());
    line.append('\t').append(thread.frameCount()).append('\t').append(location.method().name());
    line.append('\t').append(location.codeIndex()).append('\t').append(location.lineNumber());
    StackFrame frame = thread.frame(0);
    try {
      for (LocalVariable variable : frame.visibleVariables()) {
        line.append('\t').append(variable.name()).append('=');
        line.append(text(frame.getValue(variable)));
      }
    } catch (AbsentInformationException noLocals) {
      // A static method without parameters or locals has no table of them.
    }
    System.out.println(line);
  }

  private static String text(Value value) {
    if (value == null || value instanceof PrimitiveValue) {
      return String.valueOf(value);
    } else if (value instanceof StringReference string) {
      return string.value();
    }
    ObjectReference object = (ObjectReference) value;
    String type = object.referenceType().name();
    if (type.equals("java.lang.Integer") || type.equals("java.lang.Double")) {
      return text(object.getValue(object.referenceType().fieldByName("value")));
    }
    return type.contains("$$Lambda") ? "lambda" : type;
  }
}
