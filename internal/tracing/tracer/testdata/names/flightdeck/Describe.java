package flightdeck;

/** Prints what the agent makes of compiled methods. Its arguments are a folder, and then a source file, class, method and access flags for each. */
public final class Describe {
    private Describe() {
    }

    public static void main(String[] arguments) {
        Sources sources = new Sources(arguments[0]);
        for (int i = 1; i < arguments.length; i += 4) {
            ClassFile.Method method = new ClassFile.Method();
            method.name = arguments[i + 2];
            method.access = Integer.decode(arguments[i + 3]);
            String type = arguments[i + 1];
            boolean shown = sources.hasPackageOf(type) && sources.find(type, arguments[i]) != null && !Names.isGlue(type, method);
            System.out.println(shown ? Names.of(type, method) : "-");
        }
    }
}
