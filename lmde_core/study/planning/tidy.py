"""A dataset's long tables, which are made only when they are asked for."""

from lmde_core.pipeline.graph import Plan
from lmde_core.study.steps.findings import CollectFindings
from lmde_core.study.steps.write_table import WriteTable


def table_step(findings: Plan, name: str) -> WriteTable:
    """For a plan from `findings_plan`."""
    key, last = next(reversed(findings.steps.items()))
    assert isinstance(last.step, CollectFindings)
    return WriteTable(name=name, findings=key, extracts=last.step.extracts)


def table_plan(findings: Plan, name: str) -> Plan:
    plan, step = Plan(dict(findings.steps)), table_step(findings, name)
    plan.add(step, f"Write {name}", [step.findings, *step.extracts])
    return plan
