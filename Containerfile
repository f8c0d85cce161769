# The image that the manifests in packaging/kubernetes run. Its context is the built program:
#
#   scripts/build --no-packages
#   buildah build --file Containerfile --tag etcd-snapshot:2.0.0 target/dist
#
# Any base with glibc, a POSIX shell and grep will do.
ARG BASE=debian:13-slim
FROM ${BASE}

# COPY keeps the jar's time, by which the JVM knows that the AOT caches belong to it.
COPY . /usr/
ENTRYPOINT ["/usr/bin/etcd-snapshot"]
CMD ["--help"]
