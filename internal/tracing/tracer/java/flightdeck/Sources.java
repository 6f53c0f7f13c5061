package flightdeck;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The source files under the service's folder. A class is the service's own if its file is one of them. */
final class Sources {
    private static final Pattern PACKAGE = Pattern.compile("(?mU)^[\\s\\uFEFF]*package\\s+(object\\s+)?([\\w.`]+)");
    private static final Pattern SOURCE = Pattern.compile(".*\\.(java|kt|scala)");
    private static final Set<String> OUTPUT = Set.of("node_modules", "target", "build", "out", "bin");
    private static final int MAX_FOLDERS = 20_000;
    private static final int HEAD_BYTES = 8192;

    private final Set<String> packages = new HashSet<>();
    /** The key is the package and the file name, since only Java requires folders to follow packages. */
    private final Map<String, String> files = new HashMap<>();
    private int folders;

    Sources(String root) {
        read(new File(root), false);
    }

    private void read(File folder, boolean inSources) {
        File[] entries = ++folders > MAX_FOLDERS ? null : folder.listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            String name = entry.getName();
            if (SOURCE.matcher(name).matches()) {
                add(entry);
            } else if (entry.isDirectory() && !name.startsWith(".") && (inSources || !OUTPUT.contains(name)) && !Files.isSymbolicLink(entry.toPath())) {
                read(entry, inSources || name.equals("src"));
            }
        }
    }

    private void add(File source) {
        String declared = "";
        try (InputStream text = new FileInputStream(source)) {
            // Scala may declare a package in several clauses, and a package object's class is in a package of its name.
            for (Matcher clause = PACKAGE.matcher(new String(text.readNBytes(HEAD_BYTES), StandardCharsets.UTF_8)); clause.find();) {
                String inner = declared + clause.group(2).replace("`", "").replace('.', '/') + "/";
                if (clause.group(1) == null) {
                    declared = inner;
                } else {
                    add(source, inner);
                }
            }
        } catch (IOException unreadable) {
            return;
        }
        add(source, declared);
    }

    private void add(File source, String declared) {
        packages.add(declared);
        files.put(declared + source.getName(), source.getPath());
    }

    private static String packageOf(String name) {
        return name.substring(0, name.lastIndexOf('/') + 1);
    }

    boolean hasPackageOf(String name) {
        return !name.startsWith("flightdeck/") && packages.contains(packageOf(name));
    }

    String find(String name, String sourceFile) {
        return files.get(packageOf(name) + sourceFile);
    }
}
