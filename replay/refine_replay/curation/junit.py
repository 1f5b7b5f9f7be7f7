"""Results as JUnit XML, one test case for each check."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from refine_replay.curation.runner import Result

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(results: Sequence[Result]) -> bytes:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="refine-replay")

    def add(result: Result, name: str, tag: str, problem: str | None) -> None:
        seconds = f"{result.seconds / max(len(result.checks), 1):.3f}"
        case = ElementTree.SubElement(
            suite, "testcase", classname=_legal(result.name), name=name, time=seconds
        )
        if problem:
            text = _legal(problem)
            ElementTree.SubElement(case, tag, message=" ".join(text.split())).text = text

    for result in results:
        if result.status == "malformed":
            add(result, "manifest", "error", result.error)
        elif result.status == "skipped":
            add(result, "manifest", "skipped", "it pins none of the chosen rules and policies")
        for check in result.checks:
            add(result, check.name, "failure", check.failure)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(result.seconds for result in results):.3f}")
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)
