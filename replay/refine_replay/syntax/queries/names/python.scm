; names.py says what each capture means.
(identifier) @name
[(function_definition) (class_definition) (lambda)] @scope
[(parameters) (lambda_parameters) (assignment) (for_statement) (for_in_clause) (named_expression) (as_pattern_target)
 (import_statement) (import_from_statement) (future_import_statement) (case_pattern) (type_alias_statement)] @pattern
(call) @call
(attribute) @member
(keyword_argument name: (_) @label)
(global_statement) @global
(type) @type
