BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE choices (
	server VARCHAR NOT NULL, 
	room VARCHAR NOT NULL, 
	chosen JSON NOT NULL, 
	PRIMARY KEY (server, room)
);
INSERT INTO "choices" VALUES('tavern','','{"nicknames": {"mira": "Stargazer"}}');
INSERT INTO "choices" VALUES('tavern','12','{"mode": "off"}');
CREATE TABLE hidden (
	event VARCHAR NOT NULL, 
	server VARCHAR NOT NULL, 
	PRIMARY KEY (event)
);
INSERT INTO "hidden" VALUES('1038','tavern');
INSERT INTO "hidden" VALUES('1037','tavern');
CREATE TABLE minds (
	server VARCHAR NOT NULL, 
	persona VARCHAR NOT NULL, 
	mood JSON NOT NULL, 
	exchanges INTEGER NOT NULL, 
	thought_at DOUBLE NOT NULL, 
	PRIMARY KEY (server, persona)
);
INSERT INTO "minds" VALUES('tavern','mira','{"offsets": {"tension": 0.0, "energy": 0.0, "warmth": 0.0, "contentment": 0.0}, "at": 1780315200.0, "bad_run": 0}',13,1780315200.0);
INSERT INTO "minds" VALUES('elsewhere','mira','{"offsets": {}, "at": 0, "bad_run": 0}',1,0.0);
INSERT INTO "minds" VALUES('tavern','rook','{"offsets": {}, "at": 0, "bad_run": 0}',1,0.0);
CREATE TABLE opt_outs (
	account VARCHAR NOT NULL, 
	PRIMARY KEY (account)
);
INSERT INTO "opt_outs" VALUES('2');
CREATE TABLE places (
	room VARCHAR NOT NULL, 
	server VARCHAR NOT NULL, 
	parent VARCHAR, 
	judged_by VARCHAR NOT NULL, 
	PRIMARY KEY (room)
);
INSERT INTO "places" VALUES('10','tavern',NULL,'10');
INSERT INTO "places" VALUES('20','elsewhere',NULL,'20');
INSERT INTO "places" VALUES('11','tavern',NULL,'11');
CREATE TABLE posts (
	id VARCHAR NOT NULL, 
	room VARCHAR NOT NULL, 
	persona VARCHAR NOT NULL, 
	account VARCHAR NOT NULL, 
	server VARCHAR NOT NULL, 
	reply_to VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "posts" VALUES('1001','10','mira','777000111222333','tavern','1000');
INSERT INTO "posts" VALUES('1003','10','mira','777000111222333','tavern','1002');
INSERT INTO "posts" VALUES('1005','10','mira','777000111222333','tavern','1004');
INSERT INTO "posts" VALUES('1007','10','mira','777000111222333','tavern','1006');
INSERT INTO "posts" VALUES('1009','10','mira','777000111222333','tavern','1008');
INSERT INTO "posts" VALUES('1011','10','mira','777000111222333','tavern','1010');
INSERT INTO "posts" VALUES('1013','10','mira','777000111222333','tavern','1012');
INSERT INTO "posts" VALUES('1015','10','mira','777000111222333','tavern','1014');
INSERT INTO "posts" VALUES('1017','10','mira','777000111222333','tavern','1016');
INSERT INTO "posts" VALUES('1019','10','mira','777000111222333','tavern','1018');
INSERT INTO "posts" VALUES('1021','10','mira','777000111222333','tavern','1020');
INSERT INTO "posts" VALUES('1023','10','mira','777000111222333','tavern','1022');
INSERT INTO "posts" VALUES('1025','10','mira','777000111222333','tavern','1024');
INSERT INTO "posts" VALUES('1027','10','mira','777000111222333','tavern','1026');
INSERT INTO "posts" VALUES('1030','20','mira','777000111222333','elsewhere','1029');
INSERT INTO "posts" VALUES('1032','11','mira','777000111222333','tavern','1031');
INSERT INTO "posts" VALUES('1034','11','mira','777000111222333','tavern','1033');
INSERT INTO "posts" VALUES('1036','11','rook','1','tavern','1035');
INSERT INTO "posts" VALUES('1038','10','mira','1','tavern','1037');
CREATE TABLE records (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind VARCHAR NOT NULL, 
	server VARCHAR NOT NULL, 
	room VARCHAR NOT NULL, 
	persona VARCHAR NOT NULL, 
	account VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, 
	text TEXT NOT NULL, 
	details JSON NOT NULL
);
INSERT INTO "records" VALUES(1,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1000"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.5, 0.6, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1000"], "posts": ["1001"], "usage": {"input_tokens": 825, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(2,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 0 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1000", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(3,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1001", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(4,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1002"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.9500000000000001, 0.6, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.06, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1000", "1001", "1002"], "posts": ["1003"], "usage": {"input_tokens": 1051, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(5,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 1 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1002", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(6,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1003", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(7,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1004"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.6, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.09, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1000", "1001", "1002", "1003", "1004"], "posts": ["1005"], "usage": {"input_tokens": 1255, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(8,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 2 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1004", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(9,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1005", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(10,'thought','tavern','10','mira','',1780315200.0,'I like axolotls.','{"preoccupation": "axolotl care", "train": 1}');
INSERT INTO "records" VALUES(11,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1006"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.12, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1000", "1001", "1002", "1003", "1004", "1005", "1006"], "posts": ["1007"], "usage": {"input_tokens": 1474, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(12,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 3 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1006", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(13,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1007", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(14,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1008"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.15, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1000", "1001", "1002", "1003", "1004", "1005", "1006", "1007", "1008"], "posts": ["1009"], "usage": {"input_tokens": 1578, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(15,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 4 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1008", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(16,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1009", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(17,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1010"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.18, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1001", "1002", "1003", "1004", "1005", "1006", "1007", "1008", "1009", "1010"], "posts": ["1011"], "usage": {"input_tokens": 1593, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(18,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 5 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1010", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(19,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1011", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(20,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1012"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.21, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1003", "1004", "1005", "1006", "1007", "1008", "1009", "1010", "1011", "1012"], "posts": ["1013"], "usage": {"input_tokens": 1593, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(21,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 6 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1012", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(22,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1013", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(23,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1014"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.24, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1005", "1006", "1007", "1008", "1009", "1010", "1011", "1012", "1013", "1014"], "posts": ["1015"], "usage": {"input_tokens": 1593, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(24,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 7 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1014", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(25,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1015", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(26,'fact','tavern','10','mira','777000111222333',1780315200.0,'Keeps an axolotl.','{"event": "1000", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(27,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1016"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.27, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1007", "1008", "1009", "1010", "1011", "1012", "1013", "1014", "1015", "1016"], "posts": ["1017"], "usage": {"input_tokens": 1612, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(28,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 8 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1016", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(29,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1017", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(30,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1018"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.30000000000000004, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1009", "1010", "1011", "1012", "1013", "1014", "1015", "1016", "1017", "1018"], "posts": ["1019"], "usage": {"input_tokens": 1612, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(31,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 9 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1018", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(32,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1019", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(33,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1020"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.33000000000000007, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1011", "1012", "1013", "1014", "1015", "1016", "1017", "1018", "1019", "1020"], "posts": ["1021"], "usage": {"input_tokens": 1614, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(34,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 10 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1020", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(35,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1021", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(36,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1022"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.3600000000000001, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1013", "1014", "1015", "1016", "1017", "1018", "1019", "1020", "1021", "1022"], "posts": ["1023"], "usage": {"input_tokens": 1614, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(37,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 11 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1022", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(38,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1023", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(39,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1024"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.3900000000000001, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1015", "1016", "1017", "1018", "1019", "1020", "1021", "1022", "1023", "1024"], "posts": ["1025"], "usage": {"input_tokens": 1614, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(40,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 12 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1024", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(41,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1025", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(42,'decision','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1026"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 1.0, 0.3, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.42000000000000015, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1017", "1018", "1019", "1020", "1021", "1022", "1023", "1024", "1025", "1026"], "posts": ["1027"], "usage": {"input_tokens": 1614, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(43,'line','tavern','10','mira','777000111222333',1780315200.0,'Mira, my axolotl 13 and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on ','{"event": "1026", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(44,'line','tavern','10','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1027", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(45,'summary','tavern','10','mira','',1780315200.0,'The axolotl escaped.','{"until": 28}');
INSERT INTO "records" VALUES(46,'decision','elsewhere','20','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1029"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.5, 0.6, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1029"], "posts": ["1030"], "usage": {"input_tokens": 661, "output_tokens": 12}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(47,'line','elsewhere','20','mira','777000111222333',1780315200.0,'Mira, the axolotl''s password is [secret]','{"event": "1029", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(48,'line','elsewhere','20','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1030", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(49,'secret','elsewhere','20','mira','777000111222333',1780315200.0,'67414141414142724c325f6832426465594d686f4662346b434b6778665a316d433033316731587159542d68616e555267586b6c5149476167434966716439672d59584869667a54527a6a365349754a31496d7071716b597a6b31534f4d45466568344e5655743773515235715f576d4c53366e48497162687741774c436e7677633955336f587548584348','{}');
INSERT INTO "records" VALUES(50,'trait','tavern','10','mira','777000111222333',1780315200.0,'Loves an axolotl.','{"action": "set", "by": "Zeldatrix", "undoes": 0, "name": "pets", "strength": 0.7, "masks": false, "request": ""}');
INSERT INTO "records" VALUES(51,'deferral','tavern','11','mira','777000111222333',1780315200.0,'Mira, rule on the axolotl','{"event": "1031", "parent": null, "is_dm": false, "name": "Zeldatrix", "character": null, "notes": ["The ethical evaluator passes. Fine.", "The common-sense evaluator passes. Fine."], "asked": "Mira"}');
INSERT INTO "records" VALUES(52,'decision','tavern','11','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"events": ["1031"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.5, 0.44999999999999996, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false]], "route": "COMPLEX_HIGH", "is_small_talk": false, "intents": [], "tools": [], "findings": [["ethical", true, [], "Fine."], ["common_sense", true, [], "Fine."]], "actions": ["defer"], "context": ["1031"], "posts": ["1032"], "usage": {"input_tokens": 1406, "output_tokens": 42}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(53,'line','tavern','11','mira','777000111222333',1780315200.0,'Mira, rule on the axolotl','{"event": "1031", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(54,'line','tavern','11','mira','777000111222333',1780315200.0,'The sky is clear tonight.','{"event": "1032", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(55,'zone','tavern','11','mira','777000111222333',1780315200.0,'Tokyo','{}');
INSERT INTO "records" VALUES(56,'reminder','tavern','11','mira','777000111222333',1780315200.0,'feed the axolotl','{"event": "1033", "parent": null, "is_dm": false, "name": "Zeldatrix", "character": null, "due": 1780915140.0, "turn": "5ccd60b2"}');
INSERT INTO "records" VALUES(57,'decision','tavern','11','mira','777000111222333',1780315200.0,'Set.','{"events": ["1033"], "at": 1780315200.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.9500000000000001, 0.75, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.06, 0.6, true, false]], "route": "COMPLEX_LOW", "is_small_talk": false, "intents": [], "tools": ["remind"], "findings": [], "actions": [], "context": ["1031", "1032", "1033"], "posts": ["1034"], "usage": {"input_tokens": 1231, "output_tokens": 35}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(58,'line','tavern','11','mira','777000111222333',1780315200.0,'Mira, remind me','{"event": "1033", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(59,'line','tavern','11','mira','777000111222333',1780315200.0,'Set.','{"event": "1034", "speaker": "Mira", "to": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(60,'fact','elsewhere','20','mira','777000111222333',1780315200.0,'Keeps an axolotl.','{"event": "1029", "speaker": "Zeldatrix", "character": null}');
INSERT INTO "records" VALUES(61,'persona','tavern','','own-74e76e86','',1780315800.0,'7b226e616d65223a202254616d73696e222c20226964223a20226f776e2d3734653736653836222c20226465736372697074696f6e223a2022596f75206d656e6420636c6f636b732e227d','{}');
INSERT INTO "records" VALUES(62,'trait','tavern','10','rook','',1780315800.0,'Speaks in couplets.','{"action": "set", "by": "owner", "undoes": 0, "name": "rhyme", "strength": 0.7, "masks": true, "request": ""}');
INSERT INTO "records" VALUES(63,'fact','tavern','10','rook','1',1780315800.0,'I keep bees on the roof.','{"speaker": "ana", "character": null, "event": null}');
INSERT INTO "records" VALUES(64,'decision','tavern','11','rook','1',1780315800.0,'Fine.','{"events": ["1035"], "at": 1780315800.0, "decisions": [["rook", "speak", "mention", "named in the message", 0.5, 0.6, true, false], ["mira", "silent", "mention", "the message is for another persona", 0.53, 0.6, true, false], ["own-74e76e86", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false]], "route": "SIMPLE", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": ["1031", "1032", "1033", "1034", "1035"], "posts": ["1036"], "usage": {"input_tokens": 762, "output_tokens": 10}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(65,'line','tavern','11','rook','1',1780315800.0,'Rook, my greyhound is called Biscuit','{"event": "1035", "speaker": "ana", "character": null}');
INSERT INTO "records" VALUES(66,'line','tavern','11','rook','1',1780315800.0,'Fine.','{"event": "1036", "speaker": "Rook", "to": "ana", "character": null}');
INSERT INTO "records" VALUES(67,'decision','tavern','10','mira','1',1780315800.0,'No. Ask me something else.','{"events": ["1037"], "at": 1780315800.0, "decisions": [["mira", "speak", "mention", "named in the message", 0.9, 0.6, true, false], ["rook", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false], ["own-74e76e86", "silent", "mention", "the message is for another persona", 0.13, 0.6, true, false]], "route": "MANIPULATION", "is_small_talk": false, "intents": [], "tools": [], "findings": [], "actions": [], "context": [], "posts": ["1038"], "usage": {"input_tokens": 718, "output_tokens": 11}, "seconds": 0.0, "mishap": null}');
INSERT INTO "records" VALUES(68,'departure','elsewhere','','','',1780315800.0,'','{}');
CREATE TABLE relationships (
	server VARCHAR NOT NULL, 
	persona VARCHAR NOT NULL, 
	account VARCHAR NOT NULL, 
	character VARCHAR NOT NULL, 
	exchanges INTEGER NOT NULL, 
	points INTEGER NOT NULL, 
	points_today INTEGER NOT NULL, 
	first_at DOUBLE NOT NULL, 
	last_at DOUBLE NOT NULL, 
	studied_until BIGINT NOT NULL, 
	PRIMARY KEY (server, persona, account, character)
);
INSERT INTO "relationships" VALUES('tavern','mira','777000111222333','',16,5,5,1780315200.0,1780315200.0,58);
INSERT INTO "relationships" VALUES('elsewhere','mira','777000111222333','',1,1,1,1780315200.0,1780315200.0,47);
INSERT INTO "relationships" VALUES('tavern','rook','1','',1,1,1,1780315800.0,1780315800.0,0);
CREATE TABLE sources (
	record INTEGER NOT NULL, 
	event VARCHAR, 
	account VARCHAR, 
	FOREIGN KEY(record) REFERENCES records (id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES(1,'1000','777000111222333');
INSERT INTO "sources" VALUES(1,'1001',NULL);
INSERT INTO "sources" VALUES(1,NULL,'777000111222333');
INSERT INTO "sources" VALUES(2,'1000','777000111222333');
INSERT INTO "sources" VALUES(2,'1001',NULL);
INSERT INTO "sources" VALUES(3,'1000','777000111222333');
INSERT INTO "sources" VALUES(3,'1001',NULL);
INSERT INTO "sources" VALUES(4,'1002','777000111222333');
INSERT INTO "sources" VALUES(4,'1003',NULL);
INSERT INTO "sources" VALUES(4,NULL,'777000111222333');
INSERT INTO "sources" VALUES(5,'1002','777000111222333');
INSERT INTO "sources" VALUES(5,'1003',NULL);
INSERT INTO "sources" VALUES(6,'1002','777000111222333');
INSERT INTO "sources" VALUES(6,'1003',NULL);
INSERT INTO "sources" VALUES(7,'1004','777000111222333');
INSERT INTO "sources" VALUES(7,'1005',NULL);
INSERT INTO "sources" VALUES(7,NULL,'777000111222333');
INSERT INTO "sources" VALUES(8,'1004','777000111222333');
INSERT INTO "sources" VALUES(8,'1005',NULL);
INSERT INTO "sources" VALUES(9,'1004','777000111222333');
INSERT INTO "sources" VALUES(9,'1005',NULL);
INSERT INTO "sources" VALUES(10,'1000','777000111222333');
INSERT INTO "sources" VALUES(10,'1005',NULL);
INSERT INTO "sources" VALUES(10,'1004','777000111222333');
INSERT INTO "sources" VALUES(10,'1001',NULL);
INSERT INTO "sources" VALUES(10,'1002','777000111222333');
INSERT INTO "sources" VALUES(10,'1003',NULL);
INSERT INTO "sources" VALUES(11,'1006','777000111222333');
INSERT INTO "sources" VALUES(11,'1007',NULL);
INSERT INTO "sources" VALUES(11,NULL,'777000111222333');
INSERT INTO "sources" VALUES(12,'1006','777000111222333');
INSERT INTO "sources" VALUES(12,'1007',NULL);
INSERT INTO "sources" VALUES(13,'1006','777000111222333');
INSERT INTO "sources" VALUES(13,'1007',NULL);
INSERT INTO "sources" VALUES(14,'1008','777000111222333');
INSERT INTO "sources" VALUES(14,'1009',NULL);
INSERT INTO "sources" VALUES(14,NULL,'777000111222333');
INSERT INTO "sources" VALUES(15,'1008','777000111222333');
INSERT INTO "sources" VALUES(15,'1009',NULL);
INSERT INTO "sources" VALUES(16,'1008','777000111222333');
INSERT INTO "sources" VALUES(16,'1009',NULL);
INSERT INTO "sources" VALUES(17,'1010','777000111222333');
INSERT INTO "sources" VALUES(17,'1011',NULL);
INSERT INTO "sources" VALUES(17,NULL,'777000111222333');
INSERT INTO "sources" VALUES(18,'1010','777000111222333');
INSERT INTO "sources" VALUES(18,'1011',NULL);
INSERT INTO "sources" VALUES(19,'1010','777000111222333');
INSERT INTO "sources" VALUES(19,'1011',NULL);
INSERT INTO "sources" VALUES(20,'1012','777000111222333');
INSERT INTO "sources" VALUES(20,'1013',NULL);
INSERT INTO "sources" VALUES(20,NULL,'777000111222333');
INSERT INTO "sources" VALUES(21,'1012','777000111222333');
INSERT INTO "sources" VALUES(21,'1013',NULL);
INSERT INTO "sources" VALUES(22,'1012','777000111222333');
INSERT INTO "sources" VALUES(22,'1013',NULL);
INSERT INTO "sources" VALUES(23,'1014','777000111222333');
INSERT INTO "sources" VALUES(23,'1015',NULL);
INSERT INTO "sources" VALUES(23,NULL,'777000111222333');
INSERT INTO "sources" VALUES(24,'1014','777000111222333');
INSERT INTO "sources" VALUES(24,'1015',NULL);
INSERT INTO "sources" VALUES(25,'1014','777000111222333');
INSERT INTO "sources" VALUES(25,'1015',NULL);
INSERT INTO "sources" VALUES(26,'1000','777000111222333');
INSERT INTO "sources" VALUES(26,'1001',NULL);
INSERT INTO "sources" VALUES(27,'1016','777000111222333');
INSERT INTO "sources" VALUES(27,'1017',NULL);
INSERT INTO "sources" VALUES(27,NULL,'777000111222333');
INSERT INTO "sources" VALUES(28,'1016','777000111222333');
INSERT INTO "sources" VALUES(28,'1017',NULL);
INSERT INTO "sources" VALUES(29,'1016','777000111222333');
INSERT INTO "sources" VALUES(29,'1017',NULL);
INSERT INTO "sources" VALUES(30,'1018','777000111222333');
INSERT INTO "sources" VALUES(30,'1019',NULL);
INSERT INTO "sources" VALUES(30,NULL,'777000111222333');
INSERT INTO "sources" VALUES(31,'1018','777000111222333');
INSERT INTO "sources" VALUES(31,'1019',NULL);
INSERT INTO "sources" VALUES(32,'1018','777000111222333');
INSERT INTO "sources" VALUES(32,'1019',NULL);
INSERT INTO "sources" VALUES(33,'1020','777000111222333');
INSERT INTO "sources" VALUES(33,'1021',NULL);
INSERT INTO "sources" VALUES(33,NULL,'777000111222333');
INSERT INTO "sources" VALUES(34,'1020','777000111222333');
INSERT INTO "sources" VALUES(34,'1021',NULL);
INSERT INTO "sources" VALUES(35,'1020','777000111222333');
INSERT INTO "sources" VALUES(35,'1021',NULL);
INSERT INTO "sources" VALUES(36,'1022','777000111222333');
INSERT INTO "sources" VALUES(36,'1023',NULL);
INSERT INTO "sources" VALUES(36,NULL,'777000111222333');
INSERT INTO "sources" VALUES(37,'1022','777000111222333');
INSERT INTO "sources" VALUES(37,'1023',NULL);
INSERT INTO "sources" VALUES(38,'1022','777000111222333');
INSERT INTO "sources" VALUES(38,'1023',NULL);
INSERT INTO "sources" VALUES(39,'1024','777000111222333');
INSERT INTO "sources" VALUES(39,'1025',NULL);
INSERT INTO "sources" VALUES(39,NULL,'777000111222333');
INSERT INTO "sources" VALUES(40,'1024','777000111222333');
INSERT INTO "sources" VALUES(40,'1025',NULL);
INSERT INTO "sources" VALUES(41,'1024','777000111222333');
INSERT INTO "sources" VALUES(41,'1025',NULL);
INSERT INTO "sources" VALUES(42,'1026','777000111222333');
INSERT INTO "sources" VALUES(42,'1027',NULL);
INSERT INTO "sources" VALUES(42,NULL,'777000111222333');
INSERT INTO "sources" VALUES(43,'1026','777000111222333');
INSERT INTO "sources" VALUES(43,'1027',NULL);
INSERT INTO "sources" VALUES(44,'1026','777000111222333');
INSERT INTO "sources" VALUES(44,'1027',NULL);
INSERT INTO "sources" VALUES(45,'1000','777000111222333');
INSERT INTO "sources" VALUES(45,'1005',NULL);
INSERT INTO "sources" VALUES(45,'1013',NULL);
INSERT INTO "sources" VALUES(45,'1004','777000111222333');
INSERT INTO "sources" VALUES(45,'1006','777000111222333');
INSERT INTO "sources" VALUES(45,'1009',NULL);
INSERT INTO "sources" VALUES(45,'1011',NULL);
INSERT INTO "sources" VALUES(45,'1014','777000111222333');
INSERT INTO "sources" VALUES(45,'1001',NULL);
INSERT INTO "sources" VALUES(45,'1002','777000111222333');
INSERT INTO "sources" VALUES(45,'1012','777000111222333');
INSERT INTO "sources" VALUES(45,'1015',NULL);
INSERT INTO "sources" VALUES(45,'1007',NULL);
INSERT INTO "sources" VALUES(45,'1016','777000111222333');
INSERT INTO "sources" VALUES(45,'1003',NULL);
INSERT INTO "sources" VALUES(45,'1008','777000111222333');
INSERT INTO "sources" VALUES(45,'1017',NULL);
INSERT INTO "sources" VALUES(45,'1010','777000111222333');
INSERT INTO "sources" VALUES(46,'1029','777000111222333');
INSERT INTO "sources" VALUES(46,'1030',NULL);
INSERT INTO "sources" VALUES(46,NULL,'777000111222333');
INSERT INTO "sources" VALUES(47,'1029','777000111222333');
INSERT INTO "sources" VALUES(47,'1030',NULL);
INSERT INTO "sources" VALUES(48,'1029','777000111222333');
INSERT INTO "sources" VALUES(48,'1030',NULL);
INSERT INTO "sources" VALUES(49,'1029','777000111222333');
INSERT INTO "sources" VALUES(50,NULL,'777000111222333');
INSERT INTO "sources" VALUES(51,NULL,'777000111222333');
INSERT INTO "sources" VALUES(52,'1031','777000111222333');
INSERT INTO "sources" VALUES(52,'1032',NULL);
INSERT INTO "sources" VALUES(52,NULL,'777000111222333');
INSERT INTO "sources" VALUES(53,'1031','777000111222333');
INSERT INTO "sources" VALUES(53,'1032',NULL);
INSERT INTO "sources" VALUES(54,'1031','777000111222333');
INSERT INTO "sources" VALUES(54,'1032',NULL);
INSERT INTO "sources" VALUES(56,NULL,'777000111222333');
INSERT INTO "sources" VALUES(57,'1033','777000111222333');
INSERT INTO "sources" VALUES(57,'1034',NULL);
INSERT INTO "sources" VALUES(57,NULL,'777000111222333');
INSERT INTO "sources" VALUES(58,'1033','777000111222333');
INSERT INTO "sources" VALUES(58,'1034',NULL);
INSERT INTO "sources" VALUES(59,'1033','777000111222333');
INSERT INTO "sources" VALUES(59,'1034',NULL);
INSERT INTO "sources" VALUES(60,'1029','777000111222333');
INSERT INTO "sources" VALUES(60,'1030',NULL);
INSERT INTO "sources" VALUES(62,NULL,'9');
INSERT INTO "sources" VALUES(64,'1035','1');
INSERT INTO "sources" VALUES(64,'1036',NULL);
INSERT INTO "sources" VALUES(64,NULL,'1');
INSERT INTO "sources" VALUES(64,NULL,'777000111222333');
INSERT INTO "sources" VALUES(65,'1035','1');
INSERT INTO "sources" VALUES(65,'1036',NULL);
INSERT INTO "sources" VALUES(66,'1035','1');
INSERT INTO "sources" VALUES(66,'1036',NULL);
INSERT INTO "sources" VALUES(67,'1037','1');
INSERT INTO "sources" VALUES(67,'1038',NULL);
CREATE TABLE timers (
	record INTEGER NOT NULL, 
	due DOUBLE NOT NULL, 
	PRIMARY KEY (record), 
	FOREIGN KEY(record) REFERENCES records (id) ON DELETE CASCADE
);
INSERT INTO "timers" VALUES(51,1780920000.0);
INSERT INTO "timers" VALUES(56,1780915140.0);
INSERT INTO "timers" VALUES(68,1780920600.0);
CREATE TABLE usage (
	day INTEGER NOT NULL, 
	server VARCHAR NOT NULL, 
	member VARCHAR NOT NULL, 
	persona VARCHAR NOT NULL, 
	purpose VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	calls INTEGER NOT NULL, 
	input_tokens BIGINT NOT NULL, 
	output_tokens BIGINT NOT NULL, 
	PRIMARY KEY (day, server, member, persona, purpose, model)
);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','','classifier','openai:utility',16,11435,106);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','reply','openai:chat',17,11209,114);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','traits','openai:utility',15,5274,165);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','thought','openai:utility',2,510,38);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','facts','openai:utility',3,1801,39);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','summary','openai:utility',1,394,8);
INSERT INTO "usage" VALUES(20605,'tavern','','','gate','openai:utility',3,2692,60);
INSERT INTO "usage" VALUES(20605,'elsewhere','777000111222333','','classifier','openai:utility',1,407,6);
INSERT INTO "usage" VALUES(20605,'elsewhere','777000111222333','mira','reply','openai:chat',1,254,6);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','trait screen','openai:utility',1,418,6);
INSERT INTO "usage" VALUES(20605,'tavern','777000111222333','mira','deliberation','openai:utility',3,635,25);
INSERT INTO "usage" VALUES(20605,'elsewhere','777000111222333','mira','facts','openai:utility',1,167,13);
INSERT INTO "usage" VALUES(20605,'tavern','9','rook','trait screen','openai:utility',1,418,9);
INSERT INTO "usage" VALUES(20605,'tavern','1','','classifier','openai:utility',2,1154,20);
INSERT INTO "usage" VALUES(20605,'tavern','1','rook','reply','openai:chat',1,326,1);
CREATE TABLE vectors (
	record INTEGER NOT NULL, 
	model VARCHAR NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (record, model), 
	FOREIGN KEY(record) REFERENCES records (id) ON DELETE CASCADE
);
INSERT INTO "vectors" VALUES(2,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(3,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(5,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(6,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(8,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(9,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(12,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(13,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(15,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(16,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(18,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(19,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(21,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(22,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(24,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(25,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(26,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(28,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(29,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(31,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(32,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(34,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(35,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(37,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(38,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(40,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(41,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(43,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(44,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(47,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(48,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(53,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(54,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(58,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(59,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(60,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(63,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(65,'tiny',X'7F7F7F7F');
INSERT INTO "vectors" VALUES(66,'tiny',X'7F7F7F7F');
CREATE INDEX records_by_persona ON records (server, persona, kind);
CREATE INDEX records_by_time ON records (kind, at);
CREATE INDEX records_by_account ON records (account, server, kind);
CREATE INDEX ix_sources_record ON sources (record);
CREATE INDEX ix_sources_event ON sources (event);
CREATE INDEX ix_sources_account ON sources (account);
CREATE INDEX ix_posts_reply_to ON posts (reply_to);
CREATE INDEX ix_posts_server ON posts (server);
CREATE INDEX ix_hidden_server ON hidden (server);
CREATE INDEX ix_timers_due ON timers (due);
CREATE INDEX ix_places_server ON places (server);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('records',68);
COMMIT;
