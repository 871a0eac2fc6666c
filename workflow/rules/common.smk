# The plan, and the functions that give each rule its inputs and settings from it.

import gc
import json
import sys
from pathlib import Path

import psutil
from snakemake.settings.types import DeploymentMethod

from scnormbench.association.registry import file_of_test
from scnormbench.config.loading import load_config
from scnormbench.config.plan import make_plan, slug
from scnormbench.experiment.scoring import Labels
from scnormbench.experiment.suite import SHARED_FAMILIES
from scnormbench.fetching.cache import DOWNLOADS_AT_ONCE
from scnormbench.methods.declaration import find_method
from scnormbench.papers.figure import file_of_figure
from scnormbench.paths import PACKAGE, ROOT, is_plain
from scnormbench.pipeline import launch, resources
from scnormbench.pipeline.code import digest_of, modules_seen
from scnormbench.pipeline.workers import start_workers
from scnormbench.pipeline.out_folder import STUDY_FIGURE, STUDY_TABLES, OutFolder
from scnormbench.suites import figure_file, find_suite, suite_file

# Planning a large run makes millions of objects that stay, and Python would keep searching them.
gc.set_threshold(100_000)

with launch.errors_in_one_line():
    PLAN = make_plan(load_config(config))
    launch.require_plain(PLAN.config.out)

RESULTS = launch.result_names(PLAN)
DOWNLOADS = {
    slug(each.download_name): each.download for each in PLAN.counted.values() if each.download
}
SEED = PLAN.config.seed
# Where there are others, a data set that cannot be fetched costs only its own scores.
IS_DISPENSABLE = json.dumps(len(PLAN.counted) > 1)
IS_LOCAL = not workflow.resource_settings.nodes
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = str(ROOT / "envs" / "scnormbench.yaml")
OWN_PYTHON = [sys.executable, "-S", "-P", str(PACKAGE / "pipeline" / "start.py"), str(ROOT)]

# Not in a profile, whose limits are all dropped once the user gives one with --resources.
if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", DOWNLOADS_AT_ONCE)
if "mem_mb" not in workflow.global_resources and IS_LOCAL and not workflow.remote_exec:
    workflow.register_resource("mem_mb", psutil.virtual_memory().total // 10**6)


wildcard_constraints:
    dataset="[^/]+",
    method="[^/]+",
    family="[^/]+",
    suite="|".join(PLAN.suites),
    shared="|".join(SHARED_FAMILIES),
    figure="|".join(PLAN.figures),
    paper_figure="|".join(PLAN.paper_figures) or "none",


def out_folder():
    return OutFolder(Path(workflow.pathvars.apply("<results>")))


def begin():
    with launch.errors_in_one_line():
        launch.begin(PLAN, out_folder(), RESULTS, is_local=IS_LOCAL)
    if USES_CONDA:
        launch.expose_package(out_folder())
    elif IS_LOCAL:
        start_workers(modules_seen())


def on_cluster(group):
    """A local run ignores groups, but its dry run would spend time forming them."""
    return None if IS_LOCAL else group


def kept_if_wanted(path):
    return path if PLAN.config.keep_normalized else temp(path)


# ---- What the wildcards name ----


def dataset_of(wildcards):
    return PLAN.datasets[wildcards.dataset]


def definition_of(wildcards):
    return PLAN.counted[wildcards.dataset]


def suite_of(wildcards):
    return dataset_of(wildcards).suites[wildcards.suite]


def method_of(wildcards):
    return PLAN.methods[wildcards.method]


def paper_figure_of(wildcards):
    return PLAN.paper_figures[wildcards.paper_figure]


# ---- Inputs ----


def records_stamp(_):
    # The limit on jobs a second spares a cluster. Locally it only makes Snakemake wake once a second
    # for each job that has run, which soon takes a core. This setting exists only once jobs are
    # planned, and every run plans this one.
    if IS_LOCAL and workflow.scheduling_settings:
        workflow.scheduling_settings.max_jobs_per_timespan = None
    with launch.errors_in_one_line():
        return str(out_folder().records_stamp(may_renew=not workflow.remote_exec))


def user_files(wildcards):
    return launch.user_files(definition_of(wildcards))


def setting_files(wildcards):
    return suite_of(wildcards).files


def as_inputs(files):
    """Snakemake would read some names as patterns. `stamp_of` keeps track of those files too."""

    def inputs(wildcards):
        here = Path.cwd()
        # As another workflow's rule would name them.
        short = [f.relative_to(here) if f.is_relative_to(here) else f for f in files(wildcards)]
        return [str(file) for file in short if is_plain(file)]

    return inputs


def stamp_of(files):
    """The size and time of a user's files, as Snakemake overlooks a swap for an older one."""

    def stamp(wildcards):
        states = [file.stat() for file in files(wildcards) if file.exists()]
        return str([(state.st_size, state.st_mtime_ns) for state in states])

    return stamp


def download_record(wildcards):
    name = definition_of(wildcards).download_name
    return [f"<results>/work/downloads/{slug(name)}.json"] if name else []


def gene_set_record(wildcards):
    """A suite that names an organism reads GO from the cache, so it needs no network."""
    given = suite_of(wildcards).given
    wanted = [
        given.get("organism"),
        given.get("kegg") and not given.get("pathways_file") and "kegg",
    ]
    return [f"<results>/work/downloads/go/{sets}.txt" for sets in wanted if sets]


def other_counts(wildcards):
    suite = suite_of(wildcards)
    return [f"<results>/work/counts/{slug(suite.given[key])}.h5ad" for key in suite.datasets]


def shared_cases_of_suite(wildcards):
    families = [family for family in suite_of(wildcards).families if family in SHARED_FAMILIES]
    return [f"<results>/work/cases/{wildcards.dataset}/{family}" for family in families]


def cases_of_suite(wildcards):
    """Its own folder has the truths, whichever family has the counts."""
    own = f"<results>/work/cases/{wildcards.dataset}/{wildcards.suite}"
    return [own, *shared_cases_of_suite(wildcards)]


def normalized_for_suite(wildcards):
    folder = f"<results>/work/normalized/{wildcards.dataset}/{wildcards.method}"
    return [f"{folder}/{family}" for family in suite_of(wildcards).families]


def scores_of_suite(wildcards):
    files = []
    for key, dataset in PLAN.datasets_in(wildcards.suite).items():
        place = f"{key}/{wildcards.suite}"
        methods = [name for name in dataset.methods if PLAN.suite_for(key, wildcards.suite, name)]
        files += [f"<results>/work/scores/{place}/{name}.pickle" for name in methods]
        files.append(f"<results>/work/controls/{place}.pickle")
    return files


def all_runs(_):
    return [
        f"<results>/work/runs/{key}/{method}/{family}.json"
        for key, dataset in PLAN.datasets.items()
        for method in dataset.methods
        for family in sorted({f for suite in dataset.suites.values() for f in suite.families})
    ]


def own_counts(_):
    (key,) = PLAN.datasets
    return f"<results>/work/counts/{key}.h5ad"


def suite_of_figure(wildcards):
    return f"<results>/work/suites/{PLAN.figures[wildcards.figure].suite_name}"


def suites_of_paper_figure(wildcards):
    return expand("<results>/work/suites/{suite}", suite=paper_figure_of(wildcards).suites)


def descriptions_of_paper_figure(wildcards):
    return expand("<results>/work/counts/{key}.json", key=paper_figure_of(wildcards).datasets)


ALL_SUITES = expand("<results>/work/suites/{suite}", suite=PLAN.suites)
DESCRIPTIONS = expand("<results>/work/counts/{dataset}.json", dataset=PLAN.datasets)
ADVICE_NOTES = ["<results>/advice.json"] * PLAN.gives_advice


# ---- Settings, as JSON ----


def definition(wildcards):
    return definition_of(wildcards).as_json()


def design(wildcards):
    return dataset_of(wildcards).design.as_json()


def columns_for_methods(wildcards):
    methods = [PLAN.methods[key] for key in dataset_of(wildcards).methods]
    return json.dumps(sorted({column for method in methods for column in method.columns}))


def suite_settings(wildcards):
    return suite_of(wildcards).as_json()


def suite_settings_of_method(wildcards):
    return PLAN.suite_for(wildcards.dataset, wildcards.suite, wildcards.method).as_json()


def suite_settings_without_tests(wildcards):
    return suite_of(wildcards).model_copy(update={"tests": []}).as_json()


def labels(wildcards):
    dataset = dataset_of(wildcards)
    named = {"method": method_of(wildcards).name} if "method" in wildcards.keys() else {}
    return Labels(dataset=dataset.name, data=dataset.definition.data, **named).as_json()


def figure_caption(wildcards):
    suite = find_suite(PLAN.figures[wildcards.figure].suite)
    return f"{suite.question} {suite.reading}".replace("`", "``")


def method_environment(wildcards):
    declaration = method_of(wildcards).declaration
    if not declaration.environment:
        return ENVIRONMENT
    base = ROOT if declaration.is_built_in else declaration.script.parent
    return str(base / declaration.environment)


def python(_):
    """Runs a script of the workflow, wherever that is installed."""
    if not USES_CONDA:
        return OWN_PYTHON
    # Snakemake takes PYTHONPATH out of what a conda job inherits.
    path = launch.import_folder(out_folder()).absolute()
    return ["env", f"PYTHONPATH={path}", "python", *OWN_PYTHON[1:]]


def method_python(wildcards):
    """A method's own environment need not hold this package, so its job starts outside it."""
    return python(wildcards) if method_environment(wildcards) == ENVIRONMENT else OWN_PYTHON


def design_memory_mb(wildcards, input, attempt):
    is_sampled = dataset_of(wildcards).design.max_cells
    memory_mb = resources.sampling_memory_mb if is_sampled else resources.memory_mb
    return memory_mb(wildcards, input, attempt)


def reading_memory_mb(wildcards, input, attempt):
    dataset = definition_of(wildcards)
    return resources.reading_memory_mb(dataset, user_files(wildcards), input, attempt)


def reading_minutes(wildcards, input, attempt):
    return resources.reading_minutes(reading_memory_mb(wildcards, input, attempt), attempt)


# ---- A hash of the code that a job runs, so that an edit reruns just the jobs that it affects ----


def code(script, *more, **options):
    return digest_of(ROOT / "scripts" / script, *more, **options)


def simulator_file(wildcards):
    name = definition_of(wildcards).simulator
    return [PACKAGE / "simulation" / f"{name}.py"] if name else []


def counts_code(wildcards):
    return code("counts.py", *simulator_file(wildcards))


def cases_code(wildcards):
    declaration = suite_file(suite_of(wildcards).source)
    measure = declaration.with_name("measure.py")
    return code("cases.py", declaration, *simulator_file(wildcards), unless_imported_again=measure)


def method_code(wildcards):
    return code("normalize.py", method_of(wildcards).declaration.script)


def suite_code(wildcards):
    suite = suite_of(wildcards)
    return [suite_file(suite.source), *map(file_of_test, suite.tests)]


def score_code(wildcards):
    # An original program is scored against our version, which the scoring job then runs.
    ours = method_of(wildcards).declaration.original_of
    return code("score.py", *suite_code(wildcards), *([find_method(ours).script] if ours else []))


def controls_code(wildcards):
    return code("controls.py", *suite_code(wildcards), *simulator_file(wildcards))


def figure_code(wildcards):
    source = PLAN.figures[wildcards.figure].suite
    return code("figure.py", suite_file(source), figure_file(source))


def summary_code(script):
    """For a job that reads the suites' declarations."""
    return code(script, *map(suite_file, PLAN.suites.values()))


def paper_figure_code(wildcards):
    return code("paper_figure.py", file_of_figure(paper_figure_of(wildcards).name))


def advice_code(_):
    (dataset,) = PLAN.datasets.values()
    tests = {test for suite in dataset.suites.values() for test in suite.tests}
    scripts = [method.declaration.script for method in PLAN.methods.values()]
    suites = map(suite_file, PLAN.suites.values())
    return code("recommend.py", *scripts, *suites, *map(file_of_test, sorted(tests)))
