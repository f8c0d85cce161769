package io.etcdsnapshot.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.List;

/** A bucket of one test's own. The tool is given its folder {@code prod}. */
public record TestBucket(Minio minio, String name) {
    public List<Object> flags() {
        return Programs.words(flagsWithoutKeys(), "--s3-access-key", Minio.USER, "--s3-secret-key", Minio.PASSWORD);
    }

    public List<Object> flagsWithoutKeys() {
        return Programs.words(
                "--s3",
                "--s3-endpoint",
                minio.url(),
                "--s3-bucket",
                name,
                "--s3-folder",
                "prod",
                minio.usesTls() ? List.of("--s3-endpoint-ca", Pki.SHARED.ca()) : List.of());
    }

    public String location(String snapshot) {
        return "s3://" + name + "/prod/" + snapshot;
    }

    /** Every key in the bucket but those of summaries, with {@code prod/} left off. */
    public List<String> keys() {
        return allKeys().stream()
                .filter(key -> !key.matches("\\.metadata/.*\\.summary"))
                .toList();
    }

    /** But for the store's marker. */
    public List<String> allKeys() {
        return minio.mc("find", path(""))
                .succeeded()
                .out()
                .lines()
                .map(line -> line.substring(path("").length()).replaceFirst("^prod/", ""))
                .filter(key -> !TestNode.isANote(key))
                .sorted()
                .toList();
    }

    /** Puts sample snapshots at these paths below {@code prod}, with headers such as {@code k3s-node-name=n2}. */
    public TestBucket holding(List<String> paths, String... headers) {
        Path tree = Programs.newDirectory();
        paths.forEach(path -> Programs.write(tree.resolve("prod").resolve(path).normalize(), Samples.contentFor(path)));
        minio.mc(
                        "cp",
                        "--recursive",
                        headers.length == 0 ? List.of() : List.of("--attr", String.join(";", headers)),
                        tree + "/",
                        path(""))
                .succeeded();
        return this;
    }

    public void put(String snapshot, byte[] content) {
        minio.mc("cp", Programs.write(Programs.newDirectory().resolve("object"), content), path("prod/" + snapshot))
                .succeeded();
    }

    public Path fetch(String snapshot) {
        Path file = Programs.newDirectory().resolve(Path.of(snapshot).getFileName());
        minio.mc("cp", path("prod/" + snapshot), file).succeeded();
        return file;
    }

    public JsonNode stat(String snapshot) {
        return minio.mc("stat", "--json", path("prod/" + snapshot)).succeeded().json();
    }

    public void remove(String snapshot) {
        minio.mc("rm", path("prod/" + snapshot)).succeeded();
    }

    /** A policy statement that allows these actions on the whole bucket. */
    public String allow(String... actions) {
        return "{\"Effect\":\"Allow\",\"Action\":%s,\"Resource\":[\"arn:aws:s3:::%s\",\"arn:aws:s3:::%2$s/*\"]}"
                .formatted(Json.compact(Json.array(List.of(actions))), name);
    }

    public String path(String key) {
        return "m/" + name + "/" + key;
    }
}
