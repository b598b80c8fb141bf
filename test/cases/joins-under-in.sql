CREATE TABLE parcels (shipment INT, depot INT, weight DOUBLE, label STRING) USING parquet;
INSERT INTO parcels VALUES (1, 1, 0.0, '1'), (1, 2, -0.0, '1'), (1, 2, 2.5, 'x'), (2, 1, double('NaN'), '2'), (2, 1, double('NaN'), '2'), (3, NULL, 1, NULL), (3, 1, NULL, '3'), (NULL, 1, 7, '4'), (NULL, 2, 7, '4'), (4, 3, 8, '9'), (4, 4, 9, '9');
CREATE TABLE claims (shipment BIGINT, amount INT) USING parquet;
INSERT INTO claims VALUES (1, 10), (1, 20), (2, 30), (NULL, 40), (5, 50), (1, NULL);
-- topic: a side that gives no column
SELECT id FROM range(6) WHERE id IN (SELECT a.shipment FROM parcels a, parcels b WHERE a.shipment = b.shipment AND a.depot <> b.depot);
SELECT id FROM range(6) WHERE id IN (SELECT b.depot FROM parcels a JOIN parcels b ON a.shipment = b.shipment AND a.depot < b.depot);
SELECT id FROM range(6) WHERE id IN (SELECT a.shipment FROM parcels a, parcels b WHERE a.weight = b.weight AND a.depot <> b.depot);
SELECT id FROM range(6) WHERE id IN (SELECT a.shipment FROM parcels a, parcels b WHERE a.depot = b.depot AND a.weight > b.weight);
SELECT id FROM range(6) WHERE id IN (SELECT a.shipment FROM parcels a, parcels b WHERE a.shipment = b.shipment AND NOT a.depot <=> b.depot);
SELECT id FROM range(6) WHERE id IN (SELECT a.shipment FROM parcels a, parcels b WHERE a.shipment = b.shipment AND (a.depot < b.depot OR a.label > b.label));
SELECT id FROM range(6) WHERE id NOT IN (SELECT p.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment);
SELECT id FROM range(6) WHERE id NOT IN (SELECT p.depot FROM parcels p JOIN parcels q ON p.shipment = q.shipment);
SELECT id FROM range(6) WHERE id * 10 IN (SELECT amount + 10 FROM parcels JOIN claims USING (shipment) WHERE amount < 30);
SELECT id FROM range(6) WHERE EXISTS (SELECT 1 FROM parcels p JOIN claims c ON p.shipment = c.shipment WHERE p.depot = id);
SELECT id FROM range(6) WHERE NOT EXISTS (SELECT 1 FROM parcels p JOIN claims c ON p.shipment = c.shipment WHERE c.amount = id * 10);
SELECT id FROM range(2) WHERE EXISTS (SELECT 1 FROM parcels p JOIN claims c ON p.shipment = c.shipment);
SELECT id FROM range(2) WHERE EXISTS (SELECT 1 FROM parcels p JOIN claims c ON p.shipment = c.amount);
SELECT id FROM range(6) WHERE id IN (SELECT r.id FROM range(6) r LEFT JOIN (SELECT p.depot FROM parcels p JOIN claims c ON p.shipment = c.shipment) j ON j.depot = r.id WHERE j.depot IS NULL);
-- topic: where repeats show
SELECT id FROM range(20) WHERE id IN (SELECT count(p.depot) FROM parcels p JOIN claims c ON p.shipment = c.shipment GROUP BY p.shipment);
SELECT id FROM range(20) WHERE id IN (SELECT row_number() OVER (ORDER BY p.depot) FROM parcels p JOIN claims c ON p.shipment = c.shipment);
SELECT id FROM range(6) WHERE id IN (SELECT p.depot FROM parcels p JOIN claims c ON p.shipment = c.shipment ORDER BY p.depot LIMIT 4);
SELECT id FROM range(6) WHERE id IN (SELECT p.depot FROM parcels p JOIN claims c ON p.shipment = c.shipment EXCEPT ALL SELECT depot FROM parcels);
SELECT (SELECT p.depot FROM (SELECT * FROM parcels WHERE weight = 2.5) p JOIN claims c ON p.shipment = c.shipment) AS depot;
SELECT id FROM range(6) WHERE id IN (SELECT p.depot + c.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment);
-- topic: common tables
WITH split AS (SELECT a.shipment, a.depot AS one, b.depot AS other FROM parcels a, parcels b WHERE a.shipment = b.shipment AND a.depot <> b.depot) SELECT id FROM range(6) WHERE id IN (SELECT shipment FROM split) AND id IN (SELECT c.shipment FROM claims c, split s WHERE c.shipment = s.shipment);
WITH split AS (SELECT a.depot AS one, b.depot AS other FROM parcels a, parcels b WHERE a.shipment = b.shipment AND a.depot < b.depot) SELECT id FROM range(6) WHERE id IN (SELECT one FROM split) OR id + 1 IN (SELECT other FROM split);
WITH claimed AS (SELECT p.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment) SELECT shipment FROM claimed WHERE shipment IN (SELECT shipment FROM claimed);
WITH claimed AS (SELECT p.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment) SELECT id, (SELECT count(*) FROM claimed) AS pairs FROM range(6) WHERE id IN (SELECT shipment FROM claimed);
WITH claimed AS (SELECT p.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment), counted AS (SELECT count(*) AS pairs FROM claimed) SELECT id FROM range(20) WHERE id IN (SELECT shipment FROM claimed) OR id IN (SELECT pairs FROM counted);
WITH claimed AS (SELECT p.shipment FROM parcels p JOIN claims c ON p.shipment = c.shipment) SELECT id FROM range(20) WHERE id IN (SELECT shipment FROM claimed) ORDER BY abs(id * 6 - (SELECT count(*) FROM claimed)), id;
