package pracrepair.judge;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import pracrepair.judge.Program.Argument;
import pracrepair.judge.Program.Elements;
import pracrepair.judge.Program.Plain;
import pracrepair.judge.Program.Step;
import pracrepair.judge.Program.Variable;

/** Writes programs, and varies them. */
final class Generator {
  private static final int DEEPEST = 3;
  private static final int MOST_STEPS = 1500;
  private static final int MOST_REPEATS = 300;

  private final Api api;
  private final Values values;
  private final Random random;

  Generator(Api api, Random random) {
    this.api = api;
    this.random = random;
    values = new Values(api.constants, random);
  }

  Program fresh() {
    if (!api.tests.isEmpty() && random.nextInt(4) == 0) {
      Program transcript = Transcript.of(oneOf(api.tests), api, this);
      if (!transcript.steps().isEmpty()) {
        return transcript;
      }
    }
    Program program = new Program(new ArrayList<>());
    for (int left = random.nextInt(3); left >= 0; left--) {
      call(program, oneOf(api.entries), 0);
    }
    return program;
  }

  Program varied(Program old) {
    Program program = old.copy();
    int choice = program.steps().size() > MOST_STEPS ? 0 : random.nextInt(40);
    if (choice < 20) {
      int place = random.nextInt(program.steps().size());
      program.steps().set(place, varied(program.steps().get(place), place, 0, 2));
    } else if (choice < 27) {
      call(program, oneOf(api.entries), 0);
    } else if (choice < 39) {
      callOnAVariable(program);
      if (random.nextBoolean()) {
        call(program, oneOf(api.entries), 0);
      }
    } else {
      repeatTheEnd(program);
    }
    return program;
  }

  private void callOnAVariable(Program program) {
    int place = random.nextInt(program.steps().size());
    List<Member> methods = api.methodsOf(Api.resultOf(program.steps().get(place).member()));
    if (!methods.isEmpty()) {
      call(program, oneOf(methods), new Variable(place), 0);
    }
  }

  /** Tables and buffers show their faults only once they have grown. */
  private void repeatTheEnd(Program program) {
    List<Step> steps = program.steps();
    int start = Math.max(0, steps.size() - 1 - random.nextInt(5));
    List<Step> end = List.copyOf(steps.subList(start, steps.size()));
    int times = 1 + random.nextInt(random.nextBoolean() ? 20 : MOST_REPEATS);
    for (int time = 1; time <= times; time++) {
      for (Step step : end) {
        steps.add(varied(step, start, time * end.size(), 1));
      }
    }
  }

  /** Variables from {@code start} on are shifted. A value is varied once in {@code odds} times. */
  private Step varied(Step step, int start, int shift, int odds) {
    return new Step(step.member(), varied(step.arguments(), start, shift, odds));
  }

  private List<Argument> varied(List<Argument> arguments, int start, int shift, int odds) {
    List<Argument> varied = new ArrayList<>();
    for (Argument argument : arguments) {
      if (argument instanceof Variable variable && variable.step() >= start) {
        varied.add(new Variable(variable.step() + shift));
      } else if (argument instanceof Elements array) {
        varied.add(new Elements(array.type(), varied(array.elements(), start, shift, odds)));
      } else if (argument instanceof Plain plain && random.nextInt(odds) == 0) {
        varied.add(values.varied(plain));
      } else {
        varied.add(argument);
      }
    }
    return varied;
  }

  /** Adds a call, with the arguments that a test gave it as far as they are known and fit. */
  Variable call(Program program, Member member, List<Object> given) {
    List<Argument> arguments = new ArrayList<>();
    for (Class<?> type : typesOf(member)) {
      arguments.add(fitted(program, type, given.get(arguments.size())));
    }
    return added(program, member, arguments);
  }

  private Argument fitted(Program program, Class<?> type, Object given) {
    if (given instanceof Variable variable) {
      return variable;
    }
    if (given instanceof List<?> elements && type.isArray()) {
      Class<?> part = type.getComponentType();
      return new Elements(part, elements.stream().map(e -> fitted(program, part, e)).toList());
    }
    Plain plain = given == null ? null : values.madeOf(type, given);
    return plain == null ? argument(program, type, 1) : plain;
  }

  private static List<Class<?>> typesOf(Member member) {
    List<Class<?>> types = new ArrayList<>();
    if (Api.needsReceiver(member)) {
      types.add(member.getDeclaringClass());
    }
    if (member instanceof Executable executable) {
      types.addAll(List.of(executable.getParameterTypes()));
    }
    return types;
  }

  private static Variable added(Program program, Member member, List<Argument> arguments) {
    program.steps().add(new Step(member, arguments));
    return new Variable(program.steps().size() - 1);
  }

  private Variable call(Program program, Member member, int depth) {
    boolean needsReceiver = Api.needsReceiver(member);
    Argument receiver = needsReceiver ? object(program, member.getDeclaringClass(), depth) : null;
    return call(program, member, receiver, depth);
  }

  private Variable call(Program program, Member member, Argument receiver, int depth) {
    List<Argument> arguments = new ArrayList<>();
    if (receiver != null) {
      arguments.add(receiver);
    }
    for (Class<?> type : typesOf(member).stream().skip(arguments.size()).toList()) {
      arguments.add(argument(program, type, depth));
    }
    return added(program, member, arguments);
  }

  private Argument argument(Program program, Class<?> type, int depth) {
    if (!type.isPrimitive() && random.nextInt(25) == 0) {
      return nothing(type);
    }
    Plain plain = values.next(type);
    if (plain != null) {
      List<Integer> made = variablesOf(program, type);
      return made.isEmpty() || random.nextInt(6) > 0 ? plain : new Variable(oneOf(made));
    }
    if (type.isArray()) {
      List<Argument> elements = new ArrayList<>();
      for (int left = random.nextInt(depth > 0 ? 3 : 6); left > 0; left--) {
        elements.add(argument(program, type.getComponentType(), depth + 1));
      }
      return new Elements(type.getComponentType(), elements);
    }
    return object(program, type, depth);
  }

  private Argument object(Program program, Class<?> type, int depth) {
    List<Integer> made = variablesOf(program, type);
    if (!made.isEmpty() && random.nextInt(5) > 0) {
      return new Variable(random.nextBoolean() ? made.get(made.size() - 1) : oneOf(made));
    }
    List<Member> producers = api.producersOf(type);
    if (producers.isEmpty() || depth > DEEPEST) {
      return nothing(type);
    }
    Variable variable = call(program, oneOf(producers), depth + 1);
    if (depth == 0 && random.nextInt(3) == 0) {
      callOnAVariable(program);
    }
    return variable;
  }

  private static List<Integer> variablesOf(Program program, Class<?> type) {
    return IntStream.range(0, program.steps().size())
        .filter(place -> isOf(type, Api.resultOf(program.steps().get(place).member())))
        .boxed()
        .toList();
  }

  private static boolean isOf(Class<?> type, Class<?> result) {
    return result != void.class && type.isAssignableFrom(result);
  }

  private static Plain nothing(Class<?> type) {
    return new Plain(type, () -> null, null);
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
