package io.etcdsnapshot;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.os.Host;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.etcdsnapshot");
    private static final List<String> TOP_DOWN = Stream.of(
                    "cli",
                    "cli.manual",
                    "cli.command",
                    "cli.option",
                    "cli.flag",
                    "cli.output",
                    "doctor",
                    "drill",
                    "check",
                    "restore",
                    "recover",
                    "recover.deletion",
                    "recover.removal",
                    "recover.window",
                    "recover.rule",
                    "recover.merge",
                    "serve",
                    "inspect",
                    "journal.write",
                    "backup.save",
                    "backup.upload",
                    "backup.prune",
                    "backup",
                    "journal.read",
                    "read",
                    "journal.format",
                    "catalog",
                    "config",
                    "records",
                    "kube",
                    "kube.table",
                    "kube.object",
                    "distribution",
                    "store.azure",
                    "store.s3",
                    "store.local",
                    "store",
                    "store.directory",
                    "store.blob",
                    "etcd",
                    "kine",
                    "scratch",
                    "database",
                    "database.bolt",
                    "format",
                    "retention",
                    "snapshot",
                    "http",
                    "text",
                    "tls",
                    "os",
                    "base")
            .map(name -> "io.etcdsnapshot." + name)
            .toList();

    @Test
    void importsPointDown() {
        for (int i = 1; i < TOP_DOWN.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(TOP_DOWN.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(TOP_DOWN.subList(0, i).toArray(String[]::new))
                    .check(MAIN);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "picocli,cli",
        "com.github.difflib,cli.output",
        "org.yaml,text",
        "com.google.protobuf,etcd kube.object",
        "software.pando,kube.object",
        "io.fabric8,kube",
        "software.amazon,store.s3",
        "com.azure,store.azure",
        "reactor,store.azure",
        "org.apache.hc,store.s3 http",
        "io.etcd,etcd",
        "io.grpc,etcd",
        "io.netty,etcd",
        "com.sun.net.httpserver,serve",
        "org.sqlite,kine",
        "java.sql,kine",
        "com.exceptionfactory,format",
        "com.github.luben,format",
        "java.lang.foreign,os"
    })
    void eachLibraryStaysInItsPackage(String library, String homes) {
        noClasses()
                .that()
                .resideOutsideOfPackages(Stream.of(homes.split(" "))
                        .map(home -> "io.etcdsnapshot." + home + "..")
                        .toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(MAIN);
    }

    @Test
    void everyPackageHasItsPlaceInTheOrder() {
        classes().should().resideInAnyPackage(TOP_DOWN.toArray(String[]::new)).check(MAIN);
    }

    @Test
    void noPackageOutgrowsOneLook() {
        assertThat(MAIN.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .collect(groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThan(40));
    }

    @Test
    void theClockAndTheEnvironmentArePassedIn() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Host.class)
                .should()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "getenv")
                .orShould()
                .callMethod(System.class, "getenv", String.class)
                .check(MAIN);
    }

    /** The root of the events cannot be sealed across packages, so no compiler sees a family that has no words. */
    @Test
    void everyFamilyOfEventsHasItsWords() {
        JavaClass event = MAIN.get(Event.class);
        Set<String> worded = MAIN.stream()
                .filter(each -> each.getName().matches("io\\.etcdsnapshot\\.cli\\.output\\.\\w*Messages"))
                .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                .map(dependency -> dependency.getTargetClass().getName())
                .collect(toSet());

        assertThat(event.getSubclasses()).isNotEmpty().map(JavaClass::getName).isSubsetOf(worded);
    }
}
