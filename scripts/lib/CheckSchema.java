import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Protobuf;
import io.etcdsnapshot.kube.object.Schema;
import io.etcdsnapshot.text.Json;

/**
 * Usage: CheckSchema DIRECTORY decodes Kubernetes' own test objects, which have every field set, and compares each with the JSON
 * that Kubernetes made of it.
 */
void main(String[] arguments) throws Exception {
    int checked = 0;
    var wrong = new ArrayList<Path>();
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
        for (Path file : files.filter(each -> each.toString().matches(".*\\.[A-Z]\\w+\\.pb")).sorted().toList()) {
            JsonNode expected = Json.parse(Files.readAllBytes(Path.of(file.toString().replaceFirst("pb$", "json"))));
            if (Schema.builtIn().knows(expected.path("apiVersion").asText(), expected.path("kind").asText())) {
                checked++;
                if (!Protobuf.decode(Files.readAllBytes(file)).tree().equals(expected)) {
                    wrong.add(file.getFileName());
                }
            }
        }
    }
    IO.println((checked - wrong.size()) + " of " + checked + " objects are decoded as Kubernetes decodes them.");
    wrong.forEach(IO::println);
    System.exit(checked > 0 && wrong.isEmpty() ? 0 : 1);
}
