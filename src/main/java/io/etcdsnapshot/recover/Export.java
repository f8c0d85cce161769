package io.etcdsnapshot.recover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.ServiceRule;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.YamlText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes what a recovery would create into a directory, in files whose names sort in the order of the work. */
public record Export(Path directory, boolean showsSecrets) {
    private static final int LONGEST_NAME = 200;

    /** It is for this export alone, since kubectl would apply whatever else lay there. */
    void prepare(boolean dryRun) {
        try {
            if (Trees.exists(directory)
                    && !(Files.isDirectory(directory)
                            && Trees.entries(directory).isEmpty())) {
                throw Failure.usage(directory + " is a file, or is not empty", "give --export a new directory");
            } else if (!dryRun) {
                PrivateFiles.createDirectories(directory);
            }
        } catch (IOException e) {
            throw Failure.cannot("use", directory, e);
        }
    }

    Optional<Action> leavingOut(Subject subject) {
        return !showsSecrets && subject.holdsSecrets()
                ? Optional.of(
                        Action.settled(
                                Fate.of(subject, Result.LEFT, "only --show-secrets writes it")
                                        .advising(
                                                List.of(
                                                        "Make the Secrets that are left out before you apply the rest, or a program may make up new ones."))))
                : Optional.empty();
    }

    Fate write(Candidate candidate, Fate planned) {
        Subject subject = candidate.subject();
        if (candidate.rule().preparation(candidate).isPresent()) {
            return Fate.held(subject, Failure.of("it needs more than a file can do", "recover it without --export"));
        }
        Path file = directory.resolve(fileNameOf(subject));
        byte[] text = YamlText.of(manifestOf(candidate)).getBytes(UTF_8);
        try {
            if (!candidate.scene().options().dryRun()) {
                PrivateFiles.createWhole(file, text);
            }
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
        return planned.as(Result.EXPORTED).advising(adviceOn(subject));
    }

    private static ObjectNode manifestOf(Candidate candidate) {
        Kind kind = candidate.subject().kind();
        ObjectNode object = FreshCopy.of(kind, candidate.object());
        candidate.rule().adapt(candidate, object);
        JsonNode status = object.path("status");
        ObjectNode manifest = Bookkeeping.without(object);
        // The controllers that would take these off may not be there.
        Json.remove(manifest, "/metadata", List.of("finalizers"));
        if (!status.isMissingNode() && !candidate.keepsStatusApart()) {
            manifest.set("status", status);
        }
        // Another cluster may have another range.
        return kind.is("Service") ? ServiceRule.withoutAddress(manifest) : manifest;
    }

    /** A name may hold anything, so one that has to be changed gets a digest, which keeps it apart from others. */
    static String fileNameOf(Subject subject) {
        List<String> parts = Stream.of(subject.kind().qualified(), subject.namespace(), subject.name())
                .filter(not(String::isEmpty))
                .toList();
        String plain =
                parts.stream().map(part -> part.replaceAll("[^a-z0-9.-]", "-")).collect(joining("_"));
        String name = plain.equals(String.join("_", parts)) && plain.length() <= LONGEST_NAME
                ? plain
                : plain.substring(0, Math.min(plain.length(), LONGEST_NAME)) + "+"
                        + Digests.shortSha256(subject.key().path(), 12);
        return String.format(
                Locale.ROOT,
                "%02d-%s.yaml",
                List.of(Rank.values()).indexOf(Rules.of(subject.kind()).rank()),
                name);
    }

    private List<String> adviceOn(Subject subject) {
        String apply = "`" + Text.shellCommand(List.of("kubectl", "apply", "--server-side", "-f", directory.toString()))
                + "` creates these objects.";
        return switch (subject.kind().builtInName()) {
            case "CustomResourceDefinition" ->
                List.of(
                        apply,
                        "Run that twice on a cluster that lacks the definitions, since kubectl looks for every kind first.");
            case "PersistentVolume" ->
                List.of(apply, "The volumes name the old storage. Apply them only if no other cluster uses that.");
            default -> List.of(apply);
        };
    }
}
