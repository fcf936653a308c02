import espalier

parser = espalier.Parser()
records = parser.parse(["open the trunk", "play some jazz"])
print(records[0]["semantics"][0]["intents"][0]["intent"])  # control_opening

contacts = ["Mary", {"value": "Robert Paulson", "synonyms": ["bob"]}]
record = parser.parse("text Bob that I am late", lists={"recipient": contacts})
assert parser.ontology.validate(parser.parse("open the trunk")) == []
