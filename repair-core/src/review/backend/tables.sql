-- Runs before a review first uses the database.

DO $$ BEGIN
    -- Looking first lets a role that may not create tables use those that were made for it.
    IF to_regclass('review_lines') IS NULL OR to_regclass('review_values') IS NULL THEN
        -- IF NOT EXISTS alone fails when several servers start at once.
        PERFORM pg_advisory_xact_lock(hashtext('review_lines'));
        CREATE TABLE IF NOT EXISTS review_lines (
            schema_name text NOT NULL,
            -- 'journal', or 'draft ' and the id of a letter.
            log         text NOT NULL,
            -- From 1, with no gap. Of two writers who have read the same lines, the key lets one in.
            number      bigint NOT NULL,
            -- Not jsonb, which refuses \u0000.
            line        json NOT NULL,
            PRIMARY KEY (schema_name, log, number)
        );
        CREATE TABLE IF NOT EXISTS review_values (
            schema_name text NOT NULL,
            -- 'claims', or 'delivery' for the server that delivers.
            name        text NOT NULL,
            value       text NOT NULL,
            written_at  timestamptz NOT NULL DEFAULT now(),
            PRIMARY KEY (schema_name, name)
        );
    END IF;
END $$
