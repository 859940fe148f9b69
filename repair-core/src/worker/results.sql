DO $$ BEGIN
    -- Looking first lets a role that may not create tables use one that was made for it.
    IF to_regclass('repair_results') IS NULL THEN
        -- IF NOT EXISTS alone fails when several workers start at once.
        PERFORM pg_advisory_xact_lock(hashtext('repair_results'));
        CREATE TABLE IF NOT EXISTS repair_results (
            identity    text PRIMARY KEY,
            stored_at   timestamptz NOT NULL DEFAULT now(),
            schema_name text NOT NULL,
            document_id text,
            status      text NOT NULL,
            -- Not jsonb, which refuses \u0000.
            result      json NOT NULL
        );
    END IF;
END $$
