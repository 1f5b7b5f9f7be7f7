(public_field_definition name: (_) @name value: (_ body: (_) @body)) @function
(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name) @value
(type_alias_declaration name: (_) @name) @value
(enum_declaration name: (_) @name) @value
