package flightdeck;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Recovers a method's name in the source from the name that the Java, Kotlin or Scala compiler gave it. */
final class Names {
    private static final String LAMBDA = "lambda";
    private static final Set<String> MADE_UP = Set.of(
        "", "anon", "anonfun", LAMBDA, "inlined", "package", "class", "DefaultImpls", "suspendImpl", "extension", "invokeSuspend", "proxy");
    private static final Set<String> CALLS_A_LAMBDA = Set.of("invoke", "invokeSuspend", "apply", "applyOrElse");
    private static final Map<String, String> OPERATORS = Map.ofEntries(
        Map.entry("plus", "+"), Map.entry("minus", "-"), Map.entry("times", "*"), Map.entry("div", "/"), Map.entry("percent", "%"),
        Map.entry("eq", "="), Map.entry("less", "<"), Map.entry("greater", ">"), Map.entry("bang", "!"), Map.entry("qmark", "?"),
        Map.entry("amp", "&"), Map.entry("bar", "|"), Map.entry("up", "^"), Map.entry("tilde", "~"), Map.entry("colon", ":"));

    private Names() {
    }

    /** Whether a compiler generated the method only to forward to another method, or to construct a Scala object. */
    static boolean isGlue(String className, ClassFile.Method method) {
        String name = method.name;
        boolean madeUpConstructor = name.equals("<init>") && ((method.access & ClassFile.SYNTHETIC) != 0 || className.endsWith("$"));
        return (method.access & ClassFile.BRIDGE) != 0 || madeUpConstructor || name.equals("<clinit>") || name.startsWith("access$") || name.endsWith("$")
            || name.endsWith("$default") || name.contains("$default$") || name.contains("$adapted") || name.contains("$lzy");
    }

    static String of(String className, ClassFile.Method method) {
        String[] path = className.split("/");
        String type = path[path.length - 1];
        List<String> words = written(type);
        if (words.isEmpty() && path.length > 1) { // Scala's package object
            words.add(path[path.length - 2]);
        }
        boolean unnamed = isNumber(type.substring(type.lastIndexOf('$') + 1));
        if (unnamed && CALLS_A_LAMBDA.contains(method.name)) {
            words.add(LAMBDA);
            return String.join(".", words);
        } else if (unnamed && !method.name.startsWith("invokeSuspend$")) {
            words.add("anonymous");
        }
        words.addAll(ofMethod(method));
        return String.join(".", words);
    }

    private static List<String> ofMethod(ClassFile.Method method) {
        String name = method.name.split("-")[0]; // Kotlin appends a hash to the name of a function that uses value classes
        List<String> words = written(name);
        if (name.contains("$anonfun") || name.startsWith("lambda$") || name.contains("$lambda")) {
            words.add(LAMBDA);
            return words;
        } else if (name.startsWith("$") && OPERATORS.keySet().containsAll(words)) {
            StringBuilder operator = new StringBuilder();
            for (String word : words) {
                operator.append(OPERATORS.get(word));
            }
            return List.of(operator.toString());
        } else if (name.contains("$$")) { // Scala prefixes a private method's name with its class's full name
            return written(name.substring(name.lastIndexOf("$$")));
        }
        // The suffix of a private function names a local function. The suffix of any other names its Kotlin module.
        boolean plain = !name.contains("$") || words.isEmpty();
        return plain ? List.of(name.equals("<init>") ? "new" : name) : (method.access & ClassFile.PRIVATE) != 0 ? words : words.subList(0, 1);
    }

    private static List<String> written(String name) {
        List<String> words = new ArrayList<>();
        for (String word : name.split("\\$")) {
            if (!MADE_UP.contains(word) && !isNumber(word)) {
                words.add(word);
            }
        }
        return words;
    }

    private static boolean isNumber(String word) {
        return !word.isEmpty() && Character.isDigit(word.charAt(0)) && Character.isDigit(word.charAt(word.length() - 1));
    }
}
