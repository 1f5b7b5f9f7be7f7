; names.py says what each capture means.
[(identifier) (shorthand_property_identifier)] @name
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function)
 (method_definition) (class_declaration) (class)] @scope
[(formal_parameters) (import_clause)] @pattern
(variable_declarator) @pattern
(catch_clause) @pattern
(for_in_statement) @pattern
(assignment_expression left: (_) @written)
[(call_expression) (new_expression)] @call
(member_expression object: (identifier)) @member
(unary_expression "typeof" (identifier) @probe)
(export_clause) @exports
(namespace_export (_) @label)
