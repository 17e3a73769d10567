# A classify study's best model, used as a detector on precomputed region proposals.

proposal_paths = lambda w: [study(w).proposals.file, study(w).proposals.images]


rule score_proposals:
    input:
        made_by_rules(proposal_paths),
        model=BEST_MODEL,
    output:
        table="<results>/{study}/tables/proposals.csv",
        frames=directory("<results>/{study}/frames/proposals"),
        summary="<results>/{study}/work/proposals.json",
        figures=figures("proposals", "Region proposals"),
    log:
        "<results>/{study}/logs/score_proposals.log",
    benchmark:
        "<results>/{study}/benchmarks/score_proposals.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=memory(3000),
        runtime=minutes(20),
    params:
        job=job(
            "score_proposals",
            "proposals",
            files=fingerprints(proposal_paths),
            classifiers=lambda w: [entry.component for entry in study(w).classifiers.values()],
        ),
    script:
        "../scripts/score_proposals.py"
