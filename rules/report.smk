# A page for each study, and a front page.


rule write_report:
    input:
        sections=planned("sections"),
        results=planned("results"),
    output:
        page="<results>/{study}/report.html",
    log:
        "<results>/{study}/logs/write_report.log",
    benchmark:
        "<results>/{study}/benchmarks/write_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        job=job("write_report", report_settings),
    script:
        "../scripts/write_report.py"


rule write_front_page:
    input:
        pages=expand("<results>/{study}/report.html", study=PLANS),
    output:
        page="<results>/report.html",
    log:
        "<results>/.logs/write_front_page.log",
    benchmark:
        "<results>/.logs/write_front_page.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        job=job("write_front_page", front_page_settings),
    script:
        "../scripts/write_front_page.py"
