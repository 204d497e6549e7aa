package finding

import "lakesweep/internal/shape"

// The rules, in the order of the manual. Programs and policies rely on their ids: add, never rename.
var (
	ColumnDropped = declare("column.dropped", Spec{
		Default: Fail,
		When:    "A column is gone.",
		Advice:  "Rewrite these files with the column, or waive the finding if it was retired on purpose.",
		Drift:   shape.Dropped,
	})
	ColumnAdded = declare("column.added", Spec{
		Default: Warn,
		When:    "A column is new.",
		Advice:  "Declare it in the table if it is meant to stay; older files read it as null.",
		Drift:   shape.Added,
	})
	ColumnRenamed = declare("column.renamed", Spec{
		Default: Fail,
		When:    "The same field id has another name.",
		Advice:  "Readers by name see null for it. Add the new name, backfill it, then retire the old one.",
		Drift:   shape.Renamed,
	})
	ColumnCase = declare("column.case", Spec{
		Default: Warn,
		When:    "Names differ in letter case only.",
		Advice:  "Settle on one spelling: case-sensitive readers see two columns.",
		Drift:   shape.Recased,
	})
	ColumnDuplicate = declare("column.duplicate", Spec{
		Default: Fail,
		When:    "Two siblings in one file have one name, ignoring case.",
		Advice:  "Rename or drop one of them and rewrite the files: Spark and Athena refuse them.",
	})
	ColumnReordered = declare("column.reordered", Spec{
		Default:    Info,
		When:       "Siblings changed order.",
		Advice:     "Nothing, unless something reads these files by position.",
		Drift:      shape.Reordered,
		NotAChange: true,
	})
	TypeWidened = declare("type.widened", Spec{
		Default: Info,
		When:    "The new type holds every old value.",
		Advice:  "Declare the wider type in the table.",
		Drift:   shape.Widened,
	})
	TypeNarrowed = declare("type.narrowed", Spec{
		Default: Fail,
		When:    "The type is of the same family, but an old value may not fit.",
		Advice:  "Cast to the old type in the job that wrote these files, and rewrite them from the original values.",
		Drift:   shape.Narrowed,
	})
	TypeChanged = declare("type.changed", Spec{
		Default: Fail,
		When:    "The type changed in a way that is no widening.",
		Advice: "Cast to the table's type and rewrite these files, " +
			"or waive the finding once every reader expects the new type.",
		Drift: shape.Changed,
	})
	TypeUntyped = declare("type.untyped", Spec{
		Default: Warn,
		When:    "An all-null column was written without a type.",
		Advice:  "Give the writer an explicit schema, so that an empty column keeps its type.",
		Drift:   shape.Untyped,
	})
	TypeMeaning = declare("type.meaning", Spec{
		Default: Fail,
		When:    "One stored type has two stated meanings: a duration's unit, or a coordinate reference system.",
		Advice:  "Convert the values to the table's unit or reference system, and rewrite these files.",
		Drift:   shape.Reinterpreted,
	})
	TimestampZone = declare("timestamp.zone", Spec{
		Default: Fail,
		When:    "An instant became a wall-clock time or int96, or a wall-clock time an instant.",
		Advice: "Rewrite with the old type (Spark: spark.sql.parquet.outputTimestampType; Trino: " +
			"timestamp with time zone), and check that the values did not shift.",
		Drift: shape.Rezoned,
	})
	TimestampUnit = declare("timestamp.unit", Spec{
		Default: Warn,
		When:    "A time or timestamp has a finer unit.",
		Advice:  "Check that every reader takes the finer unit; some refuse nanoseconds.",
		Drift:   shape.FinerUnit,
	})
	TimestampInt96 = declare("timestamp.int96", Spec{
		Default: Warn,
		When:    "A timestamp became int96, which declares no zone, or the reverse.",
		Advice:  "Check that writer and readers assume one zone; in a cutover, --check quantiles compares the values.",
		Drift:   shape.Int96Change,
	})
	TimestampCalendar = declare("timestamp.calendar", Spec{
		Default: Warn,
		When:    "Spark's mark of the legacy calendar came or went, and there is a date or timestamp column.",
		Advice: "Nothing, if no value is older than 1900. Otherwise compare the oldest values, and give every " +
			"job the same datetimeRebaseModeInWrite and int96RebaseModeInWrite.",
	})
	NullabilityRelaxed = declare("nullability.relaxed", Spec{
		Default: Warn,
		When:    "A required column became optional.",
		Advice:  "Declare it NOT NULL in the writer if readers rely on that.",
		Drift:   shape.Relaxed,
	})
	NullabilityTightened = declare("nullability.tightened", Spec{
		Default: Info,
		When:    "An optional column became required.",
		Advice:  "Nothing, unless rows with nulls were filtered out to achieve it.",
		Drift:   shape.Tightened,
	})
	ReaderBreaks = declare("reader.breaks", Spec{
		Default: Fail,
		When:    "With --reader: a named reader fails or is wrong on a column that no other rule fails.",
		Advice: "Rewrite the files so that they agree, " +
			"or waive the finding once that reader's jobs have a setting or a schema that reads them all.",
		NotAChange: true,
	})
	PartitionMissing = declare("partition.missing", Spec{
		Default: Fail,
		When:    "A partition has rows in the source and is not in the target.",
		Advice:  "Copy these partitions, or leave them out with --where.",
	})
	PartitionExtra = declare("partition.extra", Spec{
		Default: Warn,
		When:    "A partition has rows in the target and is not in the source.",
		Advice:  "Check that it is new data, not what an earlier attempt left behind.",
	})
	PartitionRows = declare("partition.rows", Spec{
		Default: Fail,
		When:    "A partition's row counts differ.",
		Advice:  "Rewrite these partitions; look for a filter, a retried task or late data.",
	})
	PartitionLayout = declare("partition.layout", Spec{
		Default: Warn,
		When:    "The sides are partitioned differently, so they pair by time and by the keys that both have.",
		Advice:  "Nothing, if that was the aim. Without --check rows, a row that moved within a pair goes unseen.",
	})
	PartitionInconsistent = declare("partition.inconsistent", Spec{
		Default: Fail,
		When:    "One table's rows lie under different keys, or at different depths.",
		Advice:  "Move these files under the table's keys. If the folders are separate tables, set --table-depth.",
	})
	PartitionVanished = declare("partition.vanished", Spec{
		Default: Fail,
		When:    "With --state: a table, or a partition other than the oldest, is gone.",
		Advice:  "Restore it, or waive the finding for one run if it was deleted on purpose.",
	})
	TableStale = declare("table.stale", Spec{
		Default: Warn,
		When:    "With --state: no new time came at the usual pace.",
		Advice:  "Check the job that feeds this table.",
	})
	PartitionVolume = declare("partition.volume", Spec{
		Default: Warn,
		When:    "A time has far fewer or far more rows than the table's history leads one to expect.",
		Advice:  "Check whether the load finished. If the fall is real, waive these partitions.",
	})
	PartitionGap = declare("partition.gap", Spec{
		Default: Warn,
		When:    "A time is missing from a table that keeps a regular pace.",
		Advice:  "Run the load for that time, or waive it if nothing was due.",
	})
	PartitionShrank = declare("partition.shrank", Spec{
		Default: Warn,
		When:    "With --state: a partition has lost over a tenth of the most rows that it was seen with.",
		Advice:  "Check the job that rewrote it. If the rows were meant to go, waive the finding for one run.",
	})
	TableFormat = declare("table.format", Spec{
		Default: Warn,
		When:    "A table with a log was swept as plain files, so a listing may hold dead ones.",
		Advice:  "Sweep it without --as-folders or --manifest, so that its log is read.",
	})
	TableFileMissing = declare("table.file_missing", Spec{
		Default: Fail,
		When:    "A table's log names a live file that is not there.",
		Advice:  "Restore the files, or roll the table back to a version that has all of its own.",
	})
	TableLog = declare("table.log", Spec{
		Default: Fail,
		When:    "The log's row count or size for a data or delete file is not the file's, or the log is gone.",
		Advice:  "Find what replaced these files behind the log's back, and restore them or commit them anew.",
	})
	TableLocation = declare("table.location", Spec{
		Default: Warn,
		When:    "A table's log points at another place than its folder. It fails in a cutover's target.",
		Advice:  "Keep that place while the table is in use, or rewrite the table so that it names its own files.",
	})
	TableOrphans = declare("table.orphans", Spec{
		Default: Info,
		When:    "A table's folder holds data files that are not live.",
		Advice:  "Nothing, unless a write was meant to be committed. Vacuum the table to free the space.",
	})
	FileNonconforming = declare("file.nonconforming", Spec{
		Default:    Warn,
		When:       "A file breaks its format's specification, but can be read. Some engines may refuse it.",
		Advice:     "Upgrade the writer; a strict reader may refuse these files.",
		NotAChange: true,
	})
	FileFormat = declare("file.format", Spec{
		Default: Fail,
		When:    "One table mixes formats.",
		Advice:  "Move the odd files out of the table, or leave them out with --exclude.",
	})
	EngineDisagrees = declare("engine.disagrees", Spec{
		Default: Fail,
		When:    "With --check duckdb: DuckDB sees other columns or types, or refuses the file.",
		Advice:  "Open one of these files in the engines that you use before relying on them.",
	})
	StatsNulls = declare("stats.nulls", Spec{
		Default: Fail,
		When:    "With --check stats: a column's null counts differ between the sides.",
		Advice:  "Look for a cast that turned values into null, and rewrite these partitions.",
	})
	StatsRange = declare("stats.range", Spec{
		Default: Fail,
		When:    "With --check stats: a column's minimum or maximum differs between the sides.",
		Advice:  "Look for a cast, a rounding or a session time zone in the rewrite.",
	})
	StatsNullRate = declare("stats.null_rate", Spec{
		Default: Warn,
		When:    "With --check stats, or for a critical column: its share of nulls jumps above its usual one.",
		Advice:  "Check the join or the source that fills this column.",
	})
	StatsConstant = declare("stats.constant", Spec{
		Default: Warn,
		When:    "With --check stats, or for a critical column: a time has one value, where they always varied.",
		Advice:  "Check whether a default has taken the place of the real values.",
	})
	StatsAbsent = declare("stats.absent", Spec{
		Default:    Warn,
		When:       "With --check stats: a side has no statistics to compare.",
		Advice:     "Turn statistics on in the writer, or compare the values with --check quantiles.",
		NotAChange: true,
	})
	RowsDiffer = declare("rows.differ", Spec{
		Default: Fail,
		When:    "With --check rows: a partition's rows are not the same as in the source.",
		Advice:  "Add --out FILE.parquet to see the rows, then mend the job and rewrite these partitions.",
	})
	PageSplitRow = declare("page.split_row", Spec{
		Default: Fail,
		When:    "With --check pages: a row crosses a page where that is forbidden.",
		Advice:  "Upgrade the writer and rewrite these files.",
	})
	PageCount = declare("page.count", Spec{
		Default: Fail,
		When:    "With --check pages: pages and footer disagree.",
		Advice:  "Rewrite these files from their source.",
	})
	PageChecksum = declare("page.checksum", Spec{
		Default: Fail,
		When:    "With --check pages: a page's CRC is wrong.",
		Advice:  "The bytes were damaged after they were written: restore these files.",
	})
	QuantileDrift = declare("quantile.drift", Spec{
		Default: Fail,
		When:    "With --check quantiles: a quantile moved by more than the threshold.",
		Advice:  "Start with the first row group named; look for a changed unit, a cap or duplicated rows.",
	})
	JSONAdded = declare("json.added", Spec{
		Default: Fail,
		When:    "A new path is in every document.",
		Advice:  "Add it to the readers' schema, then waive the finding to accept it.",
	})
	JSONDropped = declare("json.dropped", Spec{
		Default: Fail,
		When:    "A required path is now absent, optional or always null; with --check rows, any path is lost.",
		Advice:  "Hold these files back and mend the producer, or waive the finding to accept it.",
	})
	JSONRetyped = declare("json.retyped", Spec{
		Default: Fail,
		When:    "A path holds a type that it never held.",
		Advice:  "Hold these files back and mend the producer, or waive the finding to accept it.",
	})
	JSONMixed = declare("json.mixed", Spec{
		Default:    Warn,
		When:       "A path has held clashing types all along.",
		Advice:     "Have the producer write one type, or read the path as a string.",
		NotAChange: true,
	})
	JSONOptional = declare("json.optional", Spec{
		Default: Warn,
		When:    "An optional path came, went or became required.",
		Advice:  "Check that the readers' schema has it.",
	})
	JSONDynamicKeys = declare("json.dynamic_keys", Spec{
		Default:    Warn,
		When:       "An object's keys are data, so it is compared as a map.",
		Advice:     "Declare it as a map, or a crawler will make a column of every key.",
		NotAChange: true,
	})
	JSONMalformed = declare("json.malformed", Spec{
		Default: Fail,
		When:    "A document does not parse.",
		Advice:  "Mend or remove that line: readers fail on it or skip it silently.",
	})
	JSONFraming = declare("json.framing", Spec{
		Default: Info,
		When:    "The file is not one document a line.",
		Advice:  "Write one document a line if Athena, Hive or Spark's default reader is to read it.",
	})
	CSVDialect = declare("csv.dialect", Spec{
		Default: Warn,
		When:    "A CSV file has another separator, decimal mark or encoding, or a title above its header.",
		Advice:  "Save it as the table's other files are saved: a table has one CSV reader.",
	})
	CatalogPartitionSchema = declare("catalog.partition_schema", Spec{
		Default: Fail,
		When:    "A partition's schema differs from the table's in a way that its format does not survive.",
		Advice:  "Rewrite the partitions' files if they are wrong, then update the partitions to the table's schema.",
	})
	CatalogPartitionStale = declare("catalog.partition_stale", Spec{
		Default:    Info,
		When:       "A partition's schema differs from the table's harmlessly.",
		Advice:     "Nothing; a crawler with InheritFromTable would bring it up to date.",
		NotAChange: true,
	})
	CatalogPartitionValue = declare("catalog.partition_value", Spec{
		Default: Fail,
		When:    "A partition's value is not of its key's type.",
		Advice:  "Drop these partitions and add them with values of that type, or declare the key as a string.",
	})
	CatalogDuplicateColumn = declare("catalog.duplicate_column", Spec{
		Default: Fail,
		When:    "A table declares one name twice among its columns and partition keys, ignoring case.",
		Advice:  "Remove the name from the table's columns. The files may keep it.",
	})
	CatalogLocation = declare("catalog.location", Spec{
		Default: Fail,
		When:    "The location of a table or a partition names a file.",
		Advice:  "Move the file into a folder of its own, and make that folder the location.",
	})
	CatalogFileSchema = declare("catalog.file_schema", Spec{
		Default: Fail,
		When:    "Files cannot be read as the table declares.",
		Advice:  "Correct the table's declaration, or rewrite the files to match it.",
	})
	CatalogFileExtra = declare("catalog.file_extra", Spec{
		Default: Warn,
		When:    "Files hold a column that no query can see.",
		Advice:  "Add the column to the table if it is wanted.",
	})
	CatalogSerde = declare("catalog.serde", Spec{
		Default: Fail,
		When:    "A partition's format or column access differs from the table's.",
		Advice:  "Give the partition the table's SerDe and properties, converting its files if need be.",
	})
	CatalogVersion = declare("catalog.version", Spec{
		Default: Warn,
		When:    "A step in the table's version history is unsafe for its format, or reverted an earlier one.",
		Advice:  "Check the files written before that step, and who may update the table.",
	})
	CatalogRegistry = declare("catalog.registry", Spec{
		Default: Fail,
		When:    "The table differs from its registry schema, or that schema's versions break its mode.",
		Advice:  "Update the table from the registry, or register a compatible version.",
	})
	CatalogSplitTable = declare("catalog.split_table", Spec{
		Default: Fail,
		When:    "Sibling tables are partitions of one prefix.",
		Advice:  "Drop them and crawl the prefix as one table, with CombineCompatibleSchemas.",
	})
	CatalogCrawler = declare("catalog.crawler", Spec{
		Default: Warn,
		When:    "A crawler may overwrite the schema, delete from the catalog or split the table.",
		Advice:  "Change its schema change policy and configuration.",
	})
	CatalogUnregistered = declare("catalog.unregistered", Spec{
		Default: Fail,
		When:    "A folder of data has no partition that points to it.",
		Advice:  "Add the partitions (MSCK REPAIR TABLE), or move the files away: no query sees them.",
	})
	CatalogDangling = declare("catalog.dangling", Spec{
		Default: Warn,
		When:    "A partition has no files.",
		Advice:  "Restore its files, or drop the partition.",
	})
	CatalogChoice = declare("catalog.choice", Spec{
		Default: Warn,
		When:    "A column holds two types across files.",
		Advice:  "Use resolveChoice with make_cols, which loses nothing.",
	})
	CatalogCount = declare("catalog.count", Spec{
		Default: Warn,
		When:    "With --state: the number of tables changed, or a table's partitions fell or stopped growing.",
		Advice:  "Check the crawler's last runs and the job that adds partitions.",
	})
	CatalogQuota = declare("catalog.quota", Spec{
		Default: Warn,
		When:    "80% of a Glue quota is used.",
		Advice:  "Delete old versions or partitions, or ask for a higher quota.",
	})
)
