import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('matching', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80, unique=True)),
                ('notes', models.TextField(blank=True)),
                ('licence', models.CharField(blank=True, help_text='An SPDX id, such as CC-BY-4.0.', max_length=64)),
                ('creators', models.JSONField(default=list)),
                ('citation', models.TextField()),
                ('imported', models.BooleanField(default=False, help_text='Its labels come from a file, and not from judgements.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.TextField(blank=True)),
                ('size', models.IntegerField(help_text='How many labels it has.')),
                ('sha256', models.CharField(help_text='Of its labels in canonical form.', max_length=64)),
                ('summary', models.JSONField(default=dict)),
                ('curators', models.JSONField(default=list, help_text='Pairs of key and name; a pseudonym is a place in this list.')),
                ('overrides', models.JSONField(default=list, help_text="The parent's labels that it changes or leaves out.")),
                ('datasheet', models.TextField()),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='JudgedPair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('settled', 'Settled'), ('unsure', 'Nobody could tell'), ('disputed', 'Disputed'), ('divided', 'To be judged again')], max_length=16)),
                ('answer', models.CharField(blank=True, choices=[('yes', 'Yes'), ('no', 'No'), ('unsure', 'Cannot tell'), ('mixed', 'Mixes several people'), ('some', 'Some of its papers')], help_text='Empty unless settled.', max_length=16)),
                ('papers', models.JSONField(default=list)),
                ('how', models.CharField(choices=[('single', 'One curator'), ('agreed', 'Independent curators agreed'), ('adjudicated', 'Adjudicated'), ('bulk', 'Confirmed in bulk'), ('imported', 'Imported')], max_length=16)),
                ('curators', models.JSONField(default=list, help_text='Those who decided: pairs of key and name.')),
                ('machine_in_view', models.BooleanField(help_text='For any of them.', null=True)),
                ('decided_at', models.DateTimeField()),
                ('answered_at', models.DateTimeField(help_text='When anyone last answered, which lays earlier doubts to rest.')),
            ],
        ),
        migrations.CreateModel(
            name='Judgement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('curator_key', models.TextField(help_text="'user:' and the account's number, or 'import:' and a name.")),
                ('curator_name', models.TextField()),
                ('purpose', models.CharField(choices=[('review', 'Review'), ('second', 'Second review'), ('adjudication', 'Adjudication'), ('audit', 'Audit'), ('bulk', 'Confirmed in bulk'), ('imported', 'Imported')], max_length=16)),
                ('outcome', models.CharField(choices=[('found', 'Profile found'), ('none', 'None of these'), ('absent', 'Not in the source'), ('mixed', 'The profile mixes several people'), ('cannot_tell', 'Cannot tell')], max_length=16)),
                ('note', models.TextField(blank=True)),
                ('evidence', models.JSONField(default=dict, help_text='A copy of what was shown.')),
                ('machine_in_view', models.BooleanField(help_text='Unknown for imported labels.', null=True)),
                ('searched', models.BooleanField(default=False)),
                ('wants_second', models.BooleanField(default=False)),
                ('made_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('batch', models.UUIDField(db_index=True, help_text='Judgements made in one step are undone in one.')),
                ('key', models.CharField(blank=True, help_text="The client's, so that a retry is applied once.", max_length=200)),
                ('digest', models.CharField(blank=True, help_text='Of the request that came with the key.', max_length=16)),
                ('retired_at', models.DateTimeField(help_text='When its curator judged the case again.', null=True)),
                ('undone_at', models.DateTimeField(null=True)),
                ('undone_by', models.TextField(blank=True)),
                ('merged_at', models.DateTimeField(help_text="When its academic was merged into this case's.", null=True)),
                ('divided_at', models.DateTimeField(help_text='When its academic turned out to be two people.', null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('digest', models.CharField(help_text="Of the request's address and body.", max_length=64)),
                ('status', models.SmallIntegerField()),
                ('body', models.TextField(help_text='JSON.')),
            ],
        ),
        migrations.CreateModel(
            name='ReleasedLabel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('number', models.TextField(help_text="The academic's id within the release.")),
                ('given', models.TextField()),
                ('surname', models.TextField()),
                ('field', models.TextField(blank=True)),
                ('discipline', models.TextField(blank=True)),
                ('university', models.TextField(blank=True)),
                ('author_id', models.TextField()),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('answer', models.CharField(choices=[('yes', 'Yes'), ('no', 'No'), ('mixed', 'Mixed'), ('some', 'Some of its papers'), ('withheld', 'Withheld')], max_length=16)),
                ('papers', models.TextField(blank=True, help_text="A JSON array of paper ids, for the answer 'some'.")),
                ('how', models.CharField(choices=[('single', 'One curator'), ('agreed', 'Independent curators agreed'), ('adjudicated', 'Adjudicated'), ('bulk', 'Confirmed in bulk'), ('imported', 'Imported')], max_length=16)),
                ('decided_by', models.TextField(blank=True, help_text='Pseudonyms, separated by semicolons.')),
                ('decided_at', models.TextField(blank=True, help_text='ISO 8601, as it is exported.')),
                ('machine_in_view', models.BooleanField(null=True)),
                ('uid', models.TextField(blank=True, help_text="The academic's permanent id, where a judgement gave one.")),
            ],
        ),
        migrations.CreateModel(
            name='ReviewPolicy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('second_share', models.FloatField(help_text='Of cases that get a second curator, from 0 to 1.')),
                ('set_by', models.TextField()),
                ('set_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Skip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('until', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('kind', models.CharField(choices=[('read', 'Read only'), ('write', 'Read and write'), ('reconcile', 'OpenRefine')], max_length=16)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('ending', models.CharField(help_text="The secret's last characters, to tell tokens apart.", max_length=4)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_used_on', models.DateField(null=True)),
                ('revoked_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.CharField(choices=[('yes', 'Yes'), ('no', 'No'), ('unsure', 'Cannot tell'), ('mixed', 'Mixes several people'), ('some', 'Some of its papers')], max_length=16)),
                ('papers', models.JSONField(default=list, help_text="Paper ids, for the answer 'some'.")),
                ('profile', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Audit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('file_name', models.TextField(blank=True)),
                ('population', models.JSONField(default=dict, help_text='Decision → area → how many there were to draw from.')),
                ('rejected', models.JSONField(default=list, help_text="The file's rows that could not be queued.")),
                ('made_by', models.TextField()),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(help_text='Its unanswered pairs left the queue then.', null=True)),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='matching.run')),
            ],
        ),
        migrations.CreateModel(
            name='AuditItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('area', models.CharField(blank=True, max_length=2)),
                ('decision', models.CharField(blank=True, help_text="The run's, when it was drawn.", max_length=16)),
                ('turn', models.IntegerField(help_text="Random, so that the queue's order says nothing.")),
                ('audit', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.audit')),
                ('profile', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('state', models.CharField(choices=[('open', 'To review'), ('search', 'No profile found'), ('second', 'Awaiting a second review'), ('disputed', 'Awaiting an adjudicator'), ('unsure', 'Nobody could tell'), ('done', 'Decided'), ('linked', 'Linked without review'), ('waiting', 'Not looked for yet')], max_length=16)),
                ('reason', models.CharField(blank=True, choices=[('unsure', 'The evidence is not clear'), ('no_papers', 'The profile has no stored papers'), ('low_overlap', 'Few references are shared with the field'), ('thin_field', 'Too little is known about the field'), ('elsewhere', 'The papers come from another university'), ('namesakes', 'Namesakes compete for the profile'), ('mixed', 'The profile may mix several people'), ('llm_unsure', 'The language model was unsure'), ('llm_failed', 'The language model gave no answer'), ('clash', 'Another academic also claims the profile'), ('merged', 'The source has merged the profile with another'), ('split', 'The source has split the profile'), ('gone', 'The source has removed the profile'), ('divided', 'The academic turned out to be two people'), ('new_match', 'A profile has turned up since a curator found none'), ('disagreement', 'Curators disagree'), ('no_candidate', 'No profile bears the name'), ('no_match', 'No profile with the name fits'), ('taken', 'The likely profile belongs to someone else'), ('rejected', 'A curator rejected the candidates'), ('not_fetched', 'Not fetched yet'), ('not_run', 'Waiting for the next run')], max_length=32)),
                ('priority', models.SmallIntegerField(help_text='The higher, the more useful an answer.')),
                ('stamp', models.BigIntegerField(help_text='A hash of what is asked and answered: it tells a stale screen.')),
                ('outcome', models.CharField(blank=True, choices=[('found', 'Profile found'), ('none', 'None of these'), ('absent', 'Not in the source'), ('mixed', 'The profile mixes several people'), ('cannot_tell', 'Cannot tell')], db_default='', max_length=16)),
                ('searched', models.BooleanField(db_default=False, help_text='A curator has looked beyond the candidates.')),
                ('awaits_second', models.BooleanField(db_default=False)),
                ('revision', models.IntegerField(db_default=0, help_text='Grows with each judgement and undo.')),
                ('claimed_for', models.CharField(blank=True, choices=[('review', 'Review'), ('second', 'Second review'), ('adjudication', 'Adjudication'), ('audit', 'Audit'), ('bulk', 'Confirmed in bulk'), ('imported', 'Imported')], db_default='', max_length=16)),
                ('claimed_until', models.DateTimeField(null=True)),
                ('academic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='cases', to='matching.academic')),
            ],
        ),
    ]
