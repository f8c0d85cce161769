package io.etcdsnapshot.distribution;

import java.nio.file.Path;
import java.util.Optional;

/**
 * What the operator has said about where things are.
 *
 * @param kubeadmManifest the usual place, unless another was named
 */
public record GivenPaths(Optional<Path> dataDir, Optional<Path> configFile, Path kubeadmManifest) {}
