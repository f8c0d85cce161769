import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/**
 * Rewrites picocli's classes inside our jar in the class format of Java 8, with the same code. They come in that of Java 5,
 * which the AOT cache leaves out, and loading them from the jar would double the time of a short command.
 *
 * <p>Usage: java -cp JAR ModernisePicocli.java JAR
 */
void main(String[] arguments) throws IOException {
    // Passing through each method's code is what makes the stack maps that the newer format needs.
    ClassTransform newer = ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
            .andThen((builder, element) -> builder.with(
                    element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : element));
    ClassFile format = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);

    try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]));
            Stream<Path> files = Files.walk(jar.getPath("picocli"))) {
        for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
            Files.write(file, format.transformClass(format.parse(file), newer));
        }
    }
}
