// Queries for `pracrepair explore`. Set the id first:  :param graph => 'the printed id'
//
// Properties in capitals are Joern's. Every node also has `graph`, the graph's id, and a unique `key`.
// Constructors are named <init>. Operators are CALL nodes with names such as <operator>.addition.
//
// Label             Main properties
// GRAPH             project, loaded
// PART              loaded: marks that a piece, such as the bodies of one file, is there
// FILE              path, role (main, test, generated), analysed
// TYPE_DECL         NAME, FULL_NAME, path, supertypes
// MEMBER            NAME, TYPE_FULL_NAME
// METHOD            NAME, FULL_NAME, LINE_NUMBER, path, reference (Class#method(types)), analysed, library
// CALL, METHOD_REF  NAME, METHOD_FULL_NAME; if linked to a method, path, line, receiver, analysed
// CONTROL_STRUCTURE, IDENTIFIER, LITERAL, RETURN and other body nodes: CODE, LINE_NUMBER, NAME, CONTROL_STRUCTURE_TYPE
//
// Edge              From, to
// SOURCE_FILE       type or method, its file
// INHERITS_FROM     type, a supertype in the project
// CONTAINS          method, a linked call in it or in its lambdas
// CALL, MAY_CALL    call, the method that it names for certain or possibly
// DISPATCHES_TO     called method, one that runs in its place for the types in `receivers`
// AST               parent, child
// CONDITION         control structure, its condition
// LAMBDA            expression, the lambda's method
// CFG, CDG, REACHING_DEF, REF: Joern's control flow, control dependence, data flow (VARIABLE), name to declaration

// The most called methods.
MATCH (call)-[:CALL]->(method:METHOD {graph: $graph})
WHERE method.reference IS NOT NULL
RETURN method.reference AS method, count(call) AS calls
ORDER BY calls DESC, method LIMIT 10;

// Production methods that nothing in the project calls.
MATCH (method:METHOD {graph: $graph})-[:SOURCE_FILE]->(:FILE {role: 'main'})
WHERE method.reference IS NOT NULL AND NOT EXISTS { ()-[:CALL|MAY_CALL|DISPATCHES_TO]->(method) }
RETURN method.reference AS method ORDER BY method;

// The methods with the most branches and loops.
MATCH (method:METHOD {graph: $graph})-[:AST*]->(branch:CONTROL_STRUCTURE)
WHERE method.reference IS NOT NULL AND branch.CONTROL_STRUCTURE_TYPE IN ['IF', 'FOR', 'WHILE', 'DO', 'SWITCH']
RETURN method.reference AS method, count(branch) AS branches
ORDER BY branches DESC, method LIMIT 10;

// A shortest chain of calls from each test to the method named in `$name`.
MATCH (target:METHOD {graph: $graph, NAME: $name})
MATCH (test:METHOD {graph: $graph})-[:SOURCE_FILE]->(:FILE {role: 'test'}) WHERE test <> target
MATCH chain = shortestPath((test)-[:CONTAINS|CALL|DISPATCHES_TO*..20]->(target))
RETURN [step IN nodes(chain) WHERE step:METHOD | step.reference] AS chain;

// The returns into which a parameter of that method flows.
MATCH (method:METHOD {graph: $graph, NAME: $name})-[:AST]->(parameter:METHOD_PARAMETER_IN)
MATCH (parameter)-[:REACHING_DEF*]->(exit:RETURN)
RETURN DISTINCT parameter.NAME AS parameter, exit.LINE_NUMBER AS line ORDER BY parameter, line;
