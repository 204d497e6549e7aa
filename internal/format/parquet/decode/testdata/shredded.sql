-- DuckDB 1.5.1 wrote shredded.parquet with this.
COPY (SELECT text::JSON::VARIANT AS v FROM (VALUES
  ('{"id": 1, "tags": ["x", 2, null], "more": {"deep": []}}'), ('{"id": "one", "tags": []}'), ('{"tags": 3}'), ('[1.5]')
) AS documents(text)) TO 'shredded.parquet' (SHREDDING {'v': 'STRUCT(id BIGINT, tags VARCHAR[])'});
