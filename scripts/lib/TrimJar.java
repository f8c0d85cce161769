import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;

/*
 * Copies our jar without what no run can need, which makes the AOT caches smaller too.
 *
 * Usage: java TrimJar.java FROM TO
 */

/**
 * Libraries that we use little of. A class of theirs goes only if nothing that stays names it, even in a string. Do not add
 * a library that puts class names together at run time, as protobuf, Jackson and Netty's core do.
 */
static final Pattern OPTIONAL = Pattern.compile(
        "(com/google/(?!protobuf/)|io/netty/handler/codec/|io/etcd/jetcd/|org/apache/hc/|software/amazon/|io/fabric8/|com/azure/|reactor/).*");

static final String S3 = "software/amazon/awssdk/services/s3/";

/** Each has methods for all of S3's hundred operations, and the JVM loads the classes of them all to verify it. */
static final Pattern S3_CLIENT = Pattern.compile(S3 + "(Default|Delegating)?S3(Async)?Client\\.class");

static final Pattern UNREAD = Pattern.compile(String.join(
        "|",
        ".*/", // Directories.
        ".*\\.so", // They lie unpacked beside the jar.
        "META-INF/(license/|[^/]*(LICENSE|NOTICE)).*", // They are in the notices.
        "org/publicsuffix/.*", // The HTTP client would parse this list at each start, for cookies that we never keep.
        ".*\\.proto|META-INF/(maven|proguard)/.*", // For compilers and build tools.
        // Nothing builds a model of an API group.
        "io/fabric8/kubernetes/api/model/.+/\\w+(Builder|Fluent)(\\$.*)?\\.class",
        // Of the core group's, only those of a kubeconfig and of a request's options and answer are built.
        "io/fabric8/kubernetes/api/model/(Pod|Container|Ephemeral|Volume|Persistent|Node|Service|Replication|Endpoint|Event|Limit|Resource|Component)\\w*(Builder|Fluent)(\\$.*)?\\.class",
        // Nor is one of these groups' ever loaded, since we ask for objects by their paths.
        "io/fabric8/kubernetes/api/model/(admissionregistration|apiextensions|autoscaling|discovery|flowcontrol|networking|rbac|resource|scheduling|storage)/.*",
        // fabric8 would load each model in this list, though we bind nothing but the kubeconfig.
        "META-INF/services/io.fabric8.kubernetes.api.model.KubernetesResource"));

static final Pattern SEPARATOR = Pattern.compile("[^\\w$/]+");

static final ClassFile WITHOUT_DEBUGGING = ClassFile.of(
        ClassFile.DebugElementsOption.DROP_DEBUG,
        ClassFile.LineNumbersOption.DROP_LINE_NUMBERS,
        ClassFile.ConstantPoolSharingOption.NEW_POOL,
        ClassFile.StackMapsOption.DROP_STACK_MAPS,
        ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

void main(String[] arguments) throws IOException {
    var files = new LinkedHashMap<String, byte[]>();
    try (var jar = new ZipFile(arguments[0])) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
            if (!UNREAD.matcher(entry.getName()).matches()) {
                files.put(entry.getName(), jar.getInputStream(entry).readAllBytes());
            }
        }
    }
    Set<String> uncalled = uncalledOperations(files);
    files.replaceAll((name, content) -> S3_CLIENT.matcher(name).matches() ? without(uncalled, content) : content);
    // Our own classes keep their line numbers, for the stack trace in a bug report.
    files.replaceAll((name, content) ->
            name.endsWith(".class") && !name.startsWith("io/etcdsnapshot/") ? withoutDebugging(content) : content);
    files.keySet().removeAll(unnamedClasses(files));

    try (var jar = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(arguments[1]))))) {
        for (var file : files.entrySet()) {
            jar.putNextEntry(new ZipEntry(file.getKey()));
            jar.write(file.getValue());
        }
    }
}

/** The operations of S3 that no class names, be it ours or the SDK's, other than the clients themselves. */
Set<String> uncalledOperations(Map<String, byte[]> files) {
    Set<String> operations = ClassFile.of().parse(files.get(S3 + "S3Client.class")).methods().stream()
            .filter(method -> method.methodType().stringValue().startsWith("(L" + S3 + "model/"))
            .map(method -> method.methodName().stringValue())
            .collect(Collectors.toCollection(HashSet::new));
    List<String> called = files.keySet().stream()
            .filter(name -> !S3_CLIENT.matcher(name).matches())
            .flatMap(name -> textsIn(name, files.get(name)).stream())
            .filter(operations::contains)
            .toList();
    // Within a client, getObjectAsBytes calls getObject.
    operations.removeIf(operation -> called.stream().anyMatch(name -> name.startsWith(operation)));
    return operations;
}

byte[] without(Set<String> operations, byte[] client) {
    return ClassFile.of().transformClass(ClassFile.of().parse(client), (copy, element) -> {
        switch (element) {
            case MethodModel method
            when operations.contains(method.methodName().stringValue().replaceAll("^lambda\\$|\\$\\d+$", "")) -> {}
            // This list would go on naming the builders of every request.
            case InnerClassesAttribute inner ->
                copy.with(InnerClassesAttribute.of(inner.classes().stream()
                        .filter(info -> !info.innerClass().asInternalName().startsWith(S3 + "model/"))
                        .toList()));
            default -> copy.with(element);
        }
    });
}

Set<String> unnamedClasses(Map<String, byte[]> files) {
    var unnamed = new HashSet<String>();
    var pending = new ArrayDeque<String>();
    for (String name : files.keySet()) {
        boolean optional = name.endsWith(".class") && OPTIONAL.matcher(name).matches();
        (optional ? unnamed : pending).add(name);
    }
    while (!pending.isEmpty()) {
        String name = pending.remove();
        for (String text : textsIn(name, files.get(name))) {
            for (String word : SEPARATOR.split(text.replace('.', '/'))) {
                // In a descriptor, capital letters for the types come before the name.
                String named = word.substring(lengthOfCapitals(word)) + ".class";
                if (unnamed.remove(named)) {
                    pending.add(named);
                }
            }
        }
    }
    return unnamed;
}

int lengthOfCapitals(String word) {
    int length = 0;
    while (length < word.length() && Character.isUpperCase(word.charAt(length))) {
        length++;
    }
    return length;
}

Set<String> textsIn(String name, byte[] content) {
    if (!name.endsWith(".class")) {
        return Set.of(new String(content, StandardCharsets.ISO_8859_1));
    }
    var texts = new HashSet<String>();
    for (PoolEntry entry : ClassFile.of().parse(content).constantPool()) {
        if (entry instanceof Utf8Entry text) {
            texts.add(text.stringValue());
        }
    }
    return texts;
}

/** The compiler's stack maps are carried over, since working them out anew takes classes that we do not ship. */
byte[] withoutDebugging(byte[] content) {
    MethodTransform copyCode = (method, element) -> {
        if (element instanceof CodeModel code) {
            method.withCode(copy -> {
                code.forEach(copy);
                code.findAttribute(Attributes.stackMapTable())
                        .ifPresent(maps -> copy.with(StackMapTableAttribute.of(maps.entries())));
            });
        } else {
            method.with(element);
        }
    };
    ClassModel model = WITHOUT_DEBUGGING.parse(content);
    return WITHOUT_DEBUGGING.transformClass(model, ClassTransform.transformingMethods(copyCode));
}
