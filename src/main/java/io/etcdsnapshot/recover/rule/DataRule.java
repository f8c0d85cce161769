package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;

/** A Secret or a ConfigMap. Helm keeps its history in such objects. */
class DataRule implements Rule {
    @Override
    public Rank rank() {
        return Rank.SETTINGS;
    }

    @Override
    public WhenControlled whenControlled() {
        return WhenControlled.RECOVER;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return HelmRelease.rulingOnRecord(candidate);
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return HelmRelease.rulingOnRecord(candidate);
    }
}
