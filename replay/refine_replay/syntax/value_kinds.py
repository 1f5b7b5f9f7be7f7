"""What the nodes of the script, Python and HTML grammars are as values. `values.py` is the reader."""

from typing import Literal, TypeAlias

ValueKind: TypeAlias = Literal[
    "name", "constant", "string", "text", "member", "index", "call", "operation", "choice", "list", "object",
    "entry", "spread", "element", "function", "class", "binding", "pattern", "return", "raise", "try",
    "import", "export", "other",
]  # fmt: skip

_NODES: dict[ValueKind, str] = {
    "name": """identifier property_identifier private_property_identifier type_identifier this tag_name
        shorthand_property_identifier shorthand_property_identifier_pattern attribute_name dotted_name""",
    "constant": "number integer float true false null none undefined ellipsis pass_statement",
    "string": "string template_string quoted_attribute_value attribute_value",
    "text": "jsx_text text",
    "member": "member_expression attribute",
    "index": "subscript_expression subscript generic_type",
    "call": "call_expression new_expression call",
    "operation": """binary_expression unary_expression update_expression binary_operator boolean_operator
        comparison_operator not_operator unary_operator""",
    "choice": "ternary_expression if_statement conditional_expression",
    "list": "array list tuple set expression_list",
    "object": "object dictionary",
    "entry": "pair keyword_argument jsx_attribute",
    "spread": "spread_element list_splat dictionary_splat",
    "element": "jsx_element jsx_self_closing_element element script_element style_element",
    "function": """function_declaration function_expression generator_function_declaration arrow_function
        method_definition function_definition lambda""",
    "class": "class_declaration class class_definition",
    "binding": """variable_declarator assignment_expression augmented_assignment_expression assignment
        augmented_assignment named_expression required_parameter optional_parameter default_parameter
        typed_parameter typed_default_parameter public_field_definition""",
    "pattern": """object_pattern array_pattern pair_pattern assignment_pattern object_assignment_pattern
        rest_pattern pattern_list tuple_pattern list_splat_pattern dictionary_splat_pattern as_pattern_target""",
    "return": "return_statement",
    "raise": "throw_statement raise_statement",
    "try": "try_statement",
    "import": "import_statement import_from_statement",
    "export": "export_statement",
}
KINDS = {node: kind for kind, nodes in _NODES.items() for node in nodes.split()}

# A role is the grammar's name for the field, such as `body`, `value`, `type` or `condition`, or one of these.
ROLES = {
    "function": "callee",
    "constructor": "callee",
    "arguments": "argument",
    "superclasses": "argument",
    "object": "owner",
    "subscript.value": "owner",
    "property": "member",
    "attribute.attribute": "member",
    "subscript": "index",
    "parameters": "parameter",
    "name": "target",
    "left": "target",
    "pattern": "target",
    "alias": "target",
    "right": "value",
    "pair.key": "target",
    "assignment_pattern.right": "key",
    "object_assignment_pattern.right": "key",
}

_SEEN_THROUGH = """arguments argument_list formal_parameters parameters lambda_parameters block statement_block
    class_body expression_statement lexical_declaration variable_declaration parenthesized_expression await
    await_expression as_expression satisfies_expression non_null_expression template_substitution interpolation
    type type_annotation start_tag self_closing_tag jsx_opening_element else_clause import_clause named_imports
    namespace_import import_specifier aliased_import"""
_NO_VALUES = """comment line_continuation string_fragment string_start string_content string_end escape_sequence
    html_character_reference end_tag jsx_closing_element raw_text type_arguments optional_chain empty_statement
    keyword_separator positional_separator"""

# The children of these stand in their place, with this role unless the node has one of its own.
SPLICED = dict.fromkeys(_SEEN_THROUGH.split(), "")
SPLICED |= {"decorator": "decorator", "jsx_expression": "code", "type_parameter": "index"}
FIRST_CHILD_ONLY = frozenset({"as_expression", "satisfies_expression", "interpolation"})
SKIPPED = frozenset(_NO_VALUES.split())
