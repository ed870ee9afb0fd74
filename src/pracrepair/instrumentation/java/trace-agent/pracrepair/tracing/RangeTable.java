package pracrepair.tracing;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Label;
import org.objectweb.asm.tree.MethodNode;

/** The CharacterRangeTable that {@code javac -Xjcov} writes: source ranges by bytecode range. */
final class RangeTable extends Attribute {
  static final int STATEMENT = 0x1;
  static final int CONDITION = 0x8;
  static final int JUMP_IF_TRUE = 0x80;
  static final int JUMP_IF_FALSE = 0x100;

  private final List<Range> ranges = new ArrayList<>();

  static final class Range {
    int startPc;
    int endPc;
    Label first;
    Label afterLast;
    int start;
    int end;
    int flags;
  }

  RangeTable() {
    super("CharacterRangeTable");
  }

  /** Takes the table off the method, where its offsets are about to go stale. */
  static List<Range> takeFrom(MethodNode method) {
    for (int i = 0; method.attrs != null && i < method.attrs.size(); i++) {
      if (method.attrs.get(i) instanceof RangeTable) {
        return ((RangeTable) method.attrs.remove(i)).ranges;
      }
    }
    return new ArrayList<>();
  }

  @Override
  protected Attribute read(
      ClassReader reader, int offset, int length, char[] buffer, int codeOffset, Label[] labels) {
    RangeTable table = new RangeTable();
    // An agent that ran before us has moved the table out of the code, and changed the code.
    int count = labels == null ? 0 : reader.readUnsignedShort(offset);
    for (int at = offset + 2; count-- > 0; at += 14) {
      Range range = new Range();
      range.startPc = reader.readUnsignedShort(at);
      range.endPc = reader.readUnsignedShort(at + 2) + 1;
      range.start = reader.readInt(at + 4);
      range.end = reader.readInt(at + 8);
      range.flags = reader.readUnsignedShort(at + 12);
      if (range.startPc < range.endPc && range.endPc < labels.length) {
        range.first = readLabel(reader, range.startPc, labels);
        range.afterLast = readLabel(reader, range.endPc, labels);
        table.ranges.add(range);
      }
    }
    return table;
  }
}
