# A classify study's best model, used as a detector on precomputed region proposals.

from hoglab.workflow import apply as applying


rule score_proposals:
    input:
        planned_by(applying.proposal_inputs),
        model="<results>/{study}/model.npz",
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
        job=job("score_proposals", planned_by(applying.proposal_settings)),
    script:
        "../scripts/score_proposals.py"
