package io.etcdsnapshot.snapshot;

/** Whose a copy is. Only one that is ours is counted, chosen or deleted. */
public enum Ownership {
    OURS,
    UNKNOWN,
    FOREIGN;

    public static Ownership of(Origin us, Origin copy) {
        ClusterId ours = us.cluster();
        ClusterId theirs = copy.cluster();
        if (ours.uid().isPresent() && theirs.uid().isPresent()) {
            return ours.uid().equals(theirs.uid()) ? OURS : FOREIGN;
        }
        Ownership ofEtcd = ofEtcd(us, copy);
        if (ours.isKubernetes() && theirs.isKubernetes()) {
            // A reinstall keeps the etcd's ids, and a new encryption key changes the anchor. Only the uid tells which
            // it was.
            return us.etcd().sharesAnchor(copy.etcd()) ? OURS : ofEtcd == FOREIGN ? FOREIGN : UNKNOWN;
        } else if (ours.isKubernetes()
                && !theirs.isKubernetes()
                && copy.etcd().id().isEmpty()
                && !copy.etcd().isComplete()
                && ofEtcd != FOREIGN) {
            // Release 2 saw no cluster whose id was encrypted, or under another prefix.
            return theirs instanceof ClusterId.Plain && !copy.etcd().hasAnId() ? FOREIGN : UNKNOWN;
        }
        boolean plainBesideKubernetes = (ours.isKubernetes() && theirs instanceof ClusterId.Plain)
                || (theirs.isKubernetes() && ours instanceof ClusterId.Plain);
        return plainBesideKubernetes ? FOREIGN : ofEtcd;
    }

    private static Ownership ofEtcd(Origin us, Origin copy) {
        EtcdIdentity ours = us.etcd();
        EtcdIdentity theirs = copy.etcd();
        if (!ours.hasAnId() || !theirs.hasAnId()) {
            return UNKNOWN;
        }
        boolean sameId = ours.sharesId(theirs);
        boolean sameHistory = ours.sharesAnchor(theirs);
        boolean anyMachines = ours.hasIdsOfAnyMachine() && theirs.hasIdsOfAnyMachine();
        // Two that run the same program may have the same history too, so on another site that is enough only under our
        // own name.
        boolean elsewhere = ours.hasOtherSiteThan(theirs);
        if (!us.sharesNode(copy)) {
            boolean beside = ours.members().size() == 1 && ours.hasOtherPortsThan(theirs);
            return !sameId ? FOREIGN : !anyMachines || (sameHistory && !elsewhere && !beside) ? OURS : UNKNOWN;
        } else if (ours.hasOtherPortsThan(theirs)) {
            // Two etcds on one machine may both be named after it, or both go by etcd's defaults.
            boolean hasMoved = sameHistory && (ours.sharesChosenName(theirs) || (sameId && !elsewhere));
            boolean isOneOfOurMembers = ours.sharesChosenPeerUrl(theirs)
                    && !(anyMachines && ours.members().size() == 1);
            return hasMoved || isOneOfOurMembers ? OURS : FOREIGN;
        } else if (sameId || ours.sharesPeerUrl(theirs)) {
            // A restore changes the ids, and as a rule keeps the addresses.
            return elsewhere && !sameHistory ? UNKNOWN : OURS;
        } else if (ours.sharesName(theirs)) {
            // Plain etcds are often named alike. A distribution's node has only one.
            boolean ofDistribution =
                    !us.distro().equals("etcd") && us.distro().equals(copy.distro()) && ours.clientPort() == 0;
            return sameHistory || ofDistribution ? OURS : UNKNOWN;
        }
        return ours.isComplete() && theirs.isComplete() ? FOREIGN : UNKNOWN;
    }
}
