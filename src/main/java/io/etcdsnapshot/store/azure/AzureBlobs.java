package io.etcdsnapshot.store.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobHttpHeaders;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobCommitBlockListOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.options.BlockBlobStageBlockOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/** One folder of an Azure Blob container as a back end. */
public final class AzureBlobs implements Blobs {
    private static final Traits TRAITS = new Traits("azure", false, 8, "azure-folder");
    private static final int PAGE = 500;
    private static final Set<String> ABSENT = Set.of("BlobNotFound");
    private static final Set<String> TAKEN =
            Set.of("BlobAlreadyExists", "ConditionNotMet", "UnauthorizedBlobOverwrite");

    private final AzureSettings settings;
    private final Lazy<Container> container;

    public AzureBlobs(AzureSettings settings, Host host, Reporter reporter) {
        this.settings = settings;
        this.container = new Lazy<>(() -> new Container(settings, host, reporter));
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public String location() {
        return settings.location();
    }

    @Override
    public String address() {
        return settings.address();
    }

    private <T> Optional<T> send(
            String purpose, String path, Set<String> expected, Function<BlockBlobClient, T> request) {
        return container
                .get()
                .send(
                        purpose,
                        expected,
                        client -> request.apply(client.getBlobClient(Blobs.key(settings.folder(), path))
                                .getBlockBlobClient()));
    }

    @Override
    public List<Blob> list(String folder, int enough) {
        var options = new ListBlobsOptions()
                .setPrefix(Blobs.key(settings.folder(), folder))
                .setMaxResultsPerPage(Math.min(enough, PAGE));
        return container
                .get()
                .send("list blobs", Set.of(), client -> {
                    var found = new LinkedHashSet<Blob>();
                    for (PagedResponse<BlobItem> page :
                            client.listBlobsByHierarchy("/", options, null).iterableByPage()) {
                        Heartbeat.current().run();
                        page.getValue()
                                .forEach(item -> found.add(
                                        Boolean.TRUE.equals(item.isPrefix())
                                                ? Blob.folder(item.getName())
                                                : Blob.file(
                                                        item.getName(),
                                                        item.getProperties().getContentLength(),
                                                        item.getProperties()
                                                                .getLastModified()
                                                                .toInstant(),
                                                        "")));
                        if (found.size() >= enough) {
                            break;
                        }
                    }
                    return List.copyOf(found);
                })
                .orElseThrow();
    }

    private Optional<BlobProperties> properties(String path) {
        return send("read blobs", path, ABSENT, BlockBlobClient::getProperties);
    }

    @Override
    public Optional<Blob> stat(String path) {
        return properties(path)
                .map(blob -> Blob.file(
                        path, blob.getBlobSize(), blob.getLastModified().toInstant(), ""));
    }

    @Override
    public Optional<Map<String, String>> tags(String path) {
        return properties(path).map(blob -> renamed(blob.getMetadata(), '_', '-'));
    }

    /** Azure takes no dash in the name of a blob's metadata. */
    private static Map<String, String> renamed(Map<String, String> tags, char from, char to) {
        return tags.entrySet().stream()
                .collect(toMap(tag -> tag.getKey().replace(from, to), Map.Entry::getValue, (one, _) -> one));
    }

    @Override
    public Optional<InputStream> read(String path, long offset, long length) {
        Runnable beat = Heartbeat.current();
        var content = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int from, int count) {
                beat.run();
                super.write(bytes, from, count);
            }
        };
        return send("read blobs", path, ABSENT, blob -> {
            try {
                var _ = blob.downloadStreamWithResponse(
                        content,
                        new BlobRange(offset, Math.min(length, RANGE)),
                        new DownloadRetryOptions().setMaxRetryRequests(0),
                        null,
                        false,
                        null,
                        Context.NONE);
            } catch (BlobStorageException e) {
                if (!BlobErrorCode.INVALID_RANGE.equals(e.getErrorCode())) {
                    throw e;
                }
            }
            return new ByteArrayInputStream(content.toByteArray());
        });
    }

    @Override
    public boolean create(String path, Payload content, Label label) {
        return send(
                        "write blobs",
                        path,
                        TAKEN,
                        blob -> blob.uploadWithResponse(
                                upload(content, label).setRequestConditions(ifFree()), null, Context.NONE))
                .isPresent();
    }

    @Override
    public void replace(String path, Payload content, Label label) {
        var _ = send(
                "write blobs",
                path,
                Set.of(),
                blob -> blob.uploadWithResponse(upload(content, label), null, Context.NONE));
    }

    private static BlockBlobSimpleUploadOptions upload(Payload content, Label label) {
        return new BlockBlobSimpleUploadOptions(body(content))
                .setContentMd5(content.md5())
                .setHeaders(new BlobHttpHeaders().setContentType(label.mediaType()))
                .setMetadata(renamed(label.tags(), '-', '_'));
    }

    private static BinaryData body(Payload content) {
        return content.size() == 0
                ? BinaryData.fromBytes(new byte[0])
                : BinaryData.fromStream(content.send(), content.size());
    }

    private static BlobRequestConditions ifFree() {
        return new BlobRequestConditions().setIfNoneMatch("*");
    }

    @Override
    public Staged stage(String path, long largestSize, Label label) {
        // Writers of one name share its blocks, and all their ids must have one length.
        String writer = UUID.randomUUID().toString();
        var blocks = new ConcurrentSkipListMap<Integer, String>();
        return new Staged() {
            @Override
            public void put(int number, Payload part) {
                String id = Base64.getEncoder()
                        .encodeToString((writer + HexFormat.of().toHexDigits(number)).getBytes(UTF_8));
                var _ = send(
                        "write blobs",
                        path,
                        Set.of(),
                        blob -> blob.stageBlockWithResponse(
                                new BlockBlobStageBlockOptions(id, body(part)).setContentMd5(part.md5()),
                                null,
                                Context.NONE));
                blocks.put(number, id);
            }

            @Override
            public boolean commit() {
                var options = new BlockBlobCommitBlockListOptions(List.copyOf(blocks.values()))
                        .setHeaders(new BlobHttpHeaders().setContentType(label.mediaType()))
                        .setMetadata(renamed(label.tags(), '-', '_'))
                        .setRequestConditions(ifFree());
                return send(
                                "write blobs",
                                path,
                                TAKEN,
                                blob -> blob.commitBlockListWithResponse(options, null, Context.NONE))
                        .isPresent();
            }

            // No request removes blocks that were never committed. Azure does, after a week.

            @Override
            public void release() {}
        };
    }

    @Override
    public Removal delete(String path) {
        var _ = send("delete blobs", path, ABSENT, blob -> blob.deleteWithResponse(null, null, null, Context.NONE));
        return Removal.FREED;
    }

    /** Nothing that we may ask tells whether the container has an immutability policy. */
    @Override
    public boolean mayLock() {
        return true;
    }

    @Override
    public void close() {
        container.close();
    }
}
