import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

/*
 * Prints the name, version and licence of all that we bundle, and then the licences' and notices' own words. It fails
 * on a library for which it finds no text.
 *
 * Usage: java WriteNotices.java DEPENDENCIES RUNTIME LICENCES
 *   DEPENDENCIES  what Maven's dependency:list wrote, with the jars' paths
 *   RUNTIME       the Java runtime that we ship
 *   LICENCES      the texts that jars come without, each under its group's name
 */

record Component(String name, String version, String licence, List<String> texts) {}

static final Pattern DEPENDENCY = Pattern.compile("\\s+([^:]+):([^:]+):jar:(?:[^:]+:)?([^:]+):(?:compile|runtime):(.+\\.jar)\\b.*");
static final Pattern LEGAL = Pattern.compile("(?i)(?!.*(\\.class|/)$).*(licen[cs]e|notice|copying).*");

Path licences;

void main(String[] arguments) throws Exception {
    licences = Path.of(arguments[2]);
    var components = new ArrayList<>(List.of(runtime(Path.of(arguments[1]))));
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
        Matcher found = DEPENDENCY.matcher(line);
        if (found.matches()) {
            components.addAll(library(found.group(1), found.group(2), found.group(3), Path.of(found.group(4))));
        } else if (line.contains(":jar:")) {
            throw new IllegalArgumentException("cannot read this dependency: " + line);
        }
    }
    print(components.stream().distinct().sorted(Comparator.comparing(Component::name)).toList());
}

Component runtime(Path home) throws IOException {
    var release = new Properties();
    release.load(new StringReader(Files.readString(home.resolve("release")).replace("\"", "")));
    var texts = new ArrayList<String>();
    try (Stream<Path> files = Files.walk(home.resolve("legal"))) {
        for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
            texts.add(text(Files.readAllBytes(file)));
        }
    }
    return new Component(
            "Java runtime (OpenJDK)", release.getProperty("JAVA_VERSION"), "GPL-2.0 with the Classpath Exception", texts);
}

/** The library, and those that it holds. */
List<Component> library(String group, String artifact, String version, Path file) throws Exception {
    Path repository = file.getParent().getParent().getParent();
    for (var _ : group.split("\\.")) {
        repository = repository.getParent();
    }
    String licence = licenceInPom(repository, group, artifact, version);
    try (var jar = new JarFile(file.toFile())) {
        var texts = new ArrayList<String>();
        if (licence.equals("Apache-2.0")) {
            texts.add(kept("Apache-2.0"));
        }
        for (JarEntry entry : Collections.list(jar.entries())) {
            if (LEGAL.matcher(entry.getName()).matches()) {
                texts.add(text(jar, entry.getName()));
            }
        }
        if (Files.exists(licences.resolve(group + ".txt"))) {
            texts.add(kept(group));
        }
        if (texts.isEmpty()) {
            throw new IllegalStateException(
                    file + " comes without its licence, " + licence + "; put that in " + licences.resolve(group + ".txt"));
        }
        var all = new ArrayList<>(List.of(new Component(group + ":" + artifact, version, licence, texts)));
        // A jar's licence covers the libraries that its makers have copied into it.
        copiedInto(jar).forEach((name, itsVersion) -> {
            if (!name.equals(group + ":" + artifact)) {
                all.add(new Component(name, itsVersion, licence, texts));
            }
        });
        all.addAll(linkedInto(artifact, version, jar));
        return all;
    }
}

/** The version of each library whose mark Maven has left in a jar. */
Map<String, String> copiedInto(JarFile jar) throws IOException {
    var versions = new TreeMap<String, String>();
    for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith("/pom.properties")) {
            var mark = new Properties();
            mark.load(jar.getInputStream(entry));
            versions.put(mark.getProperty("groupId") + ":" + mark.getProperty("artifactId"), mark.getProperty("version"));
        }
    }
    return versions;
}

List<Component> linkedInto(String artifact, String version, JarFile jar) throws IOException {
    if (artifact.equals("zstd-jni")) {
        // Its version is zstd's, with a number of its own after the dash.
        return List.of(new Component("zstd", version.replaceFirst("-.*", ""), "BSD-3-Clause", List.of(kept("zstd"))));
    } else if (artifact.equals("sqlite-jdbc")) {
        // Its version is SQLite's, with a number of its own at the end.
        return List.of(new Component("SQLite", version.replaceFirst("\\.\\d+$", ""), "public domain", List.of()));
    } else if (artifact.equals("netty-tcnative-boringssl-static")) {
        var manifest = jar.getManifest().getMainAttributes();
        String boringSsl = text(jar, "META-INF/license/LICENSE.boringssl.txt");
        return List.of(
                new Component("BoringSSL", manifest.getValue("BoringSSL-Revision").substring(0, 12), "Apache-2.0", List.of(boringSsl)),
                new Component("Apache Portable Runtime", manifest.getValue("Apr-Version"), "Apache-2.0", List.of(kept("Apache-2.0"))));
    } else if (jar.stream().anyMatch(entry -> entry.getName().endsWith(".so"))) {
        throw new IllegalStateException(artifact + " has native code; name what is linked into it in WriteNotices.java");
    }
    return List.of();
}

/** A POM that names no licence has its parent's. */
String licenceInPom(Path repository, String group, String artifact, String version) throws Exception {
    Path file = repository.resolve(group.replace('.', '/'), artifact, version, artifact + "-" + version + ".pom");
    Document pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    var names = new ArrayList<String>();
    for (String name; !(name = at(pom, "licenses/license[" + (names.size() + 1) + "]/name")).isEmpty(); ) {
        names.add(name.matches("(?i).*apache.*2\\.0") ? "Apache-2.0" : name);
    }
    if (!names.isEmpty()) {
        return String.join(", ", names);
    } else if (at(pom, "parent").isEmpty()) {
        throw new IllegalStateException(file + " names no licence");
    }
    return licenceInPom(repository, at(pom, "parent/groupId"), at(pom, "parent/artifactId"), at(pom, "parent/version"));
}

String at(Document pom, String path) throws Exception {
    return XPathFactory.newInstance().newXPath().evaluate("/project/" + path, pom).strip();
}

String kept(String name) throws IOException {
    return text(Files.readAllBytes(licences.resolve(name + ".txt")));
}

String text(JarFile jar, String name) throws IOException {
    return text(jar.getInputStream(jar.getEntry(name)).readAllBytes());
}

String text(byte[] content) {
    return new String(content, StandardCharsets.UTF_8).replace("\r", "").replaceFirst("^\\s*\n", "").stripTrailing();
}

/** Many share a text, so each text comes once, under a number. */
void print(List<Component> components) {
    List<String> texts = components.stream().flatMap(component -> component.texts().stream()).distinct().toList();
    var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    out.print("""
            etcd-snapshot bundles the software below. Each line has a name, a version, a licence, and the numbers of the texts
            that apply, which follow the list. Unused classes and methods, and debugging data, have been removed from the libraries.

            """);
    for (Component component : components) {
        var numbers = component.texts().stream().map(text -> texts.indexOf(text) + 1).distinct().sorted().toList();
        out.printf("%-58s  %-13s  %s %s%n", component.name(), component.version(), component.licence(), numbers);
    }
    for (int i = 0; i < texts.size(); i++) {
        out.printf("%n======== Text %d ========%n%n%s%n", i + 1, texts.get(i));
    }
    out.flush();
}
