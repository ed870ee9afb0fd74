package pracrepair.patterns;

import com.sun.source.tree.Tree.Kind;
import com.sun.source.tree.VariableTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;

/** A copy of an array or a collection that is shared with a caller, and that either may change. */
final class DefensiveCopy {
  private static final String FAMILY = "copy";
  private static final Map<String, String> COPIES =
      Map.of(
          "java.util.Collection", "java.util.ArrayList",
          "java.util.List", "java.util.ArrayList",
          "java.util.Set", "java.util.LinkedHashSet",
          "java.util.Map", "java.util.LinkedHashMap");
  private static final Pattern CHANGING =
      Pattern.compile(
          "(add|put|remove|retain|replace)(All|If)?|clear|set|sort|reverse|shuffle|fill");

  private final Site site;
  private final Node value;
  private final Imports.Name name;

  private DefensiveCopy(Site site, Node value, Imports.Name name) {
    this.site = site;
    this.value = value;
    this.name = name;
  }

  static void propose(Site site) {
    for (Node value : site.reads()) {
      if (value.variable() == null) {
        continue;
      }
      if (value.type().getKind() == TypeKind.ARRAY) {
        new DefensiveCopy(site, value, new Imports.Name("", List.of())).propose();
      } else if (value.type().getKind() == TypeKind.DECLARED) {
        String copy = COPIES.get(site.typing.types.asElement(value.type()).toString());
        if (copy != null) {
          new DefensiveCopy(site, value, site.unit.imports.of(copy)).propose();
        }
      }
    }
  }

  private void propose() {
    boolean given = value.variable().getKind() == ElementKind.PARAMETER;
    Node user = userOf(value);
    boolean handedOut = user.is(Kind.RETURN) && value.variable().getKind().isField();
    if (handedOut || (given && keeps(user))) {
      replace(copy(), 1.2);
      if (user == value.wrapped().parent) {
        replace(
            new Code(value.flat() + " == null ? null : " + copy().text(), Code.CHOICE, false), 1.4);
      }
    } else if (given && isChanged()) {
      workOnACopy();
    }
  }

  /** What gets the value, past any `?:` that only chooses it. */
  private static Node userOf(Node value) {
    Node parent = value.wrapped().parent;
    boolean chosen =
        parent.is(Kind.CONDITIONAL_EXPRESSION) && parent.children.get(0) != value.wrapped();
    return chosen ? userOf(parent) : parent;
  }

  private boolean keeps(Node user) {
    if (user.is(Kind.ASSIGNMENT)) {
      VariableElement target = user.children.get(0).variable();
      return target != null && target.getKind().isField();
    }
    boolean constructs =
        user.element() != null && user.element().getKind() == ElementKind.CONSTRUCTOR;
    return constructs && Expressions.arguments(user).contains(value);
  }

  private boolean isChanged() {
    Node parent = value.parent;
    if (parent.is(Kind.ARRAY_ACCESS)) {
      return Expressions.isWritten(parent);
    }
    Node call = parent.is(Kind.MEMBER_SELECT) ? parent.parent : parent;
    if (!call.is(Kind.METHOD_INVOCATION) || call.element() == null) {
      return false;
    }
    boolean subject =
        Typing.isStatic(call.element())
            ? Expressions.arguments(call).indexOf(value) == 0
            : Expressions.receiver(call) == value;
    return subject && CHANGING.matcher(Typing.name(call.element())).matches();
  }

  private void replace(Code copy, double cost) {
    String summary = "change " + Site.quoted(value.text()) + " to " + Site.quoted(copy.text());
    site.propose(
        FAMILY, cost, summary, Trigger.UNKNOWN, name.with(List.of(Change.of(value, copy))));
  }

  /** The parameter may be final, so the rest of the method uses a new variable. */
  private void workOnACopy() {
    List<Node> mentions =
        site.method.all().filter(node -> node.variable() == value.variable()).toList();
    Node declaration = mentions.get(0);
    String copyName = value.text() + "Copy";
    if (declaration.parent != site.method
        || site.method.all().anyMatch(node -> node.text().equals(copyName))) {
      return;
    }
    Node first = site.statement;
    while (first.parent.parent != site.method) {
      first = first.parent;
    }
    String type = declaration.at(((VariableTree) declaration.tree).getType()).flat();
    String modifier = declaration.text().startsWith("final ") ? "final " : "";
    String line =
        modifier + type.replace("...", "[]") + " " + copyName + " = " + copy().text() + ";";
    List<Change> changes = new ArrayList<>(List.of(site.style.before(first, line)));
    for (Node mention : mentions) {
      if (mention.start >= first.start) {
        changes.add(new Change(mention.start, mention.end, copyName));
      }
    }
    String summary = "work on a copy of " + Site.quoted(value.text());
    site.propose(FAMILY, 1, summary, Trigger.UNKNOWN, name.with(changes));
  }

  private Code copy() {
    if (value.type().getKind() == TypeKind.ARRAY) {
      return Code.call(Code.of(value).dot("clone").text(), List.of(), false);
    }
    return Code.call("new " + name.text() + "<>", List.of(Code.of(value)), false);
  }
}
