(type_identifier) @name
[(abstract_class_declaration) (interface_declaration) (type_alias_declaration) (enum_declaration) (function_signature)
 (internal_module) (module)] @scope
[(import_require_clause) (import_alias)] @pattern
[(type_annotation) (type_arguments) (type_query) (object_type) (interface_body) (enum_body) (nested_type_identifier)] @type
