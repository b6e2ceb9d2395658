import django.db.models.deletion
import django.utils.timezone
import matching.models.academics
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('uid', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('visible', models.BooleanField(default=False)),
                ('added', models.JSONField(default=dict, help_text='New papers by source; a source with only changed ones has 0.')),
            ],
        ),
        migrations.CreateModel(
            name='Coverage',
            fields=[
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16, primary_key=True, serialize=False)),
                ('since', models.SmallIntegerField(help_text='The first year of which papers are fetched.')),
                ('stale_before', models.DateTimeField(help_text='When the last refresh began.', null=True)),
                ('begun_at', models.DateTimeField(help_text='Empty unless a harvest is unfinished.', null=True)),
            ],
        ),
        migrations.CreateModel(
            name='LlmAnswer',
            fields=[
                ('key', models.CharField(help_text="A hash of the model's name and the prompt.", max_length=32, primary_key=True, serialize=False)),
                ('model', models.TextField()),
                ('probability', models.FloatField(null=True)),
                ('text', models.TextField(blank=True)),
                ('cut_for', models.PositiveIntegerField(help_text='The context for which papers were dropped.', null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Quota',
            fields=[
                ('name', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('next_turn', models.FloatField(default=0)),
                ('remaining', models.IntegerField(null=True)),
                ('resets', models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='ServiceKey',
            fields=[
                ('name', models.CharField(max_length=32, primary_key=True, serialize=False)),
                ('value', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='StoredAnswer',
            fields=[
                ('request', models.CharField(help_text='A hash.', max_length=32, primary_key=True, serialize=False)),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], help_text='Of the harvest that asked.', max_length=16)),
                ('received_at', models.DateTimeField(db_index=True)),
                ('content', models.BinaryField(help_text='Packed JSON.')),
            ],
        ),
        migrations.CreateModel(
            name='Academic',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('uid', models.CharField(default=matching.models.academics.new_uid, editable=False, max_length=16, unique=True)),
                ('given', models.TextField()),
                ('surname', models.TextField()),
                ('name_key', models.CharField(db_index=True, help_text='Surname and given names, folded.', max_length=255)),
                ('orcid', models.CharField(blank=True, max_length=19)),
                ('role', models.TextField(blank=True)),
                ('university', models.TextField(blank=True, db_index=True, help_text='A key of the table, or the name as given.')),
                ('department', models.TextField(blank=True)),
                ('area', models.CharField(blank=True, max_length=2)),
                ('field', models.TextField(blank=True)),
                ('discipline', models.TextField(blank=True)),
                ('merged_into', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='matching.academic')),
            ],
        ),
        migrations.CreateModel(
            name='Byline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('author_id', models.TextField()),
                ('given', models.TextField(blank=True)),
                ('surname', models.TextField(blank=True)),
                ('surname_key', models.TextField(blank=True)),
                ('paper_keys', models.BinaryField(help_text='Little-endian 64-bit numbers.')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='matching.batch')),
            ],
        ),
        migrations.CreateModel(
            name='CareerQuestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(blank=True, choices=[('same_id', 'The same name and the same author id'), ('same_field', 'The same name and field'), ('same_university', 'The same name and university'), ('same_group', 'The same name, in neighbouring fields'), ('similar_name', 'A similar name, in the same field and university')], max_length=16)),
                ('answered', models.BooleanField(default=False)),
                ('first', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='matching.academic')),
                ('second', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='matching.academic')),
            ],
        ),
        migrations.CreateModel(
            name='FetchedPaper',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.BigIntegerField()),
                ('part', models.SmallIntegerField(choices=[(1, 'Record'), (2, 'Openalex References'), (3, 'Scopus References')])),
                ('at', models.DateTimeField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('key', 'part'), name='one_fetch_per_part')],
            },
        ),
        migrations.CreateModel(
            name='HeldOut',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('author_id', models.TextField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('source', 'author_id'), name='held_out_once')],
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('function', models.TextField()),
                ('arguments', models.JSONField(default=dict)),
                ('fingerprint', models.CharField(blank=True, help_text='Finds a step again when its parent resumes.', max_length=32)),
                ('queue', models.CharField(default='default', max_length=16)),
                ('lane', models.CharField(blank=True, help_text='Jobs of one lane run one at a time.', max_length=32)),
                ('attached', models.BooleanField(default=False, help_text='A command runs it, and it ends with that command.')),
                ('requested_by', models.TextField(blank=True)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='waiting', max_length=16)),
                ('holder', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(null=True)),
                ('suspected', models.BooleanField(default=False, help_text='Its lease ran out, and was extended once.')),
                ('not_before', models.DateTimeField(default=django.utils.timezone.now)),
                ('woken_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('lapses', models.PositiveSmallIntegerField(default=0, help_text='How often its process died.')),
                ('activity', models.TextField(blank=True)),
                ('done', models.BigIntegerField(default=0)),
                ('total', models.BigIntegerField(null=True)),
                ('timings', models.JSONField(default=list, help_text='Pairs of activity and seconds.')),
                ('result', models.JSONField(null=True)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(help_text="Its last attempt's start.", null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='matching.job')),
            ],
        ),
        migrations.AddField(
            model_name='batch',
            name='job',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='matching.job'),
        ),
        migrations.CreateModel(
            name='Move',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('old', models.TextField()),
                ('new', models.TextField(blank=True)),
                ('followed', models.BooleanField(default=False, help_text='The cases that it affects have been reopened.')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('source', 'old', 'new'), name='one_row_per_move')],
            },
        ),
        migrations.CreateModel(
            name='Position',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('given', models.TextField(blank=True)),
                ('surname', models.TextField(blank=True)),
                ('name_group', models.CharField(blank=True, db_index=True, help_text='Finds possible namesakes.', max_length=255)),
                ('year', models.SmallIntegerField(null=True)),
                ('role', models.TextField(blank=True)),
                ('university', models.TextField(blank=True)),
                ('second_university', models.TextField(blank=True)),
                ('department', models.TextField(blank=True)),
                ('field', models.TextField(blank=True)),
                ('discipline', models.TextField(blank=True)),
                ('alternatives', models.JSONField(default=list, help_text='Other fields that its codes allow.')),
                ('ids', models.JSONField(default=list, help_text="Those that the row gave, as 'scopus:…', 'openalex:…', 'orcid:…'.")),
                ('listings', models.JSONField(default=list, help_text='Positions that share a mark were namesakes in one file.')),
                ('settled', models.BooleanField(default=False, help_text='A curator has said whose it is.')),
                ('columns', models.JSONField(default=list, help_text='The row as given: pairs of header and cell.')),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='positions', to='matching.academic')),
            ],
        ),
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('author_id', models.TextField()),
                ('given', models.TextField(blank=True)),
                ('surname', models.TextField(blank=True)),
                ('orcid', models.CharField(blank=True, max_length=19)),
                ('fetched_at', models.DateTimeField(null=True)),
                ('successors', models.ManyToManyField(related_name='predecessors', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Nomination',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='nominations', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='nominations', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.CharField(choices=[('verdict', 'Confirmed by a curator'), ('registry', 'Given by the registry'), ('run', 'Automatic')], max_length=16)),
                ('probability', models.FloatField(help_text='Only a run gives one.', null=True)),
                ('whole', models.BooleanField(default=True)),
                ('papers', models.JSONField(default=list, help_text='Paper ids, where the link is not whole.')),
                ('academic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='links', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='links', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Doubt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(choices=[('clash', 'Clash'), ('merged', 'Merged'), ('split', 'Split'), ('gone', 'Gone')], max_length=16)),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='doubts', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='doubts', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='RegistryId',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='registry_ids', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='registry_ids', to='matching.profile')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('method', models.CharField(max_length=16)),
                ('parameters', models.JSONField(default=dict)),
                ('inputs', models.JSONField(default=dict)),
                ('summary', models.JSONField(default=dict)),
                ('published_at', models.DateTimeField(help_text='Empty while unfinished, and for a file of pairs.', null=True)),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='run', to='matching.job')),
            ],
        ),
        migrations.CreateModel(
            name='Candidate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('probability', models.FloatField()),
                ('predicted', models.BooleanField()),
                ('decision', models.CharField(max_length=16)),
                ('stage', models.CharField(max_length=32)),
                ('reason', models.CharField(blank=True, max_length=32)),
                ('evidence', models.JSONField(default=list, help_text='Findings: objects of kind, stance and values.')),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='candidates', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='candidates', to='matching.profile')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='candidates', to='matching.run')),
            ],
        ),
        migrations.CreateModel(
            name='Search',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('finished_at', models.DateTimeField()),
                ('academic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='searches', to='matching.academic')),
            ],
        ),
        migrations.CreateModel(
            name='Sighting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('orcid', models.CharField(blank=True, max_length=19)),
                ('author_ids', models.JSONField(default=list)),
                ('at', models.DateTimeField()),
                ('settled', models.BooleanField(default=False, help_text='They are fetched, and have become candidates or seeds.')),
                ('academic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='matching.academic')),
            ],
        ),
        migrations.CreateModel(
            name='StoredPaper',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('scopus', 'Scopus'), ('openalex', 'OpenAlex')], max_length=16)),
                ('key', models.BigIntegerField(db_index=True, help_text='A hash of source and id, unique among visible rows.')),
                ('references', models.BinaryField(help_text='Little-endian 64-bit hashes.')),
                ('record', models.BinaryField(help_text='The paper format, without references.')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='matching.batch')),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answer', models.CharField(choices=[('yes', 'Yes'), ('no', 'No'), ('mixed', 'Mixed'), ('some', 'Some of its papers'), ('withheld', 'Withheld')], max_length=16)),
                ('papers', models.JSONField(default=list, help_text="Paper ids, for the answer 'some'.")),
                ('academic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='matching.academic')),
                ('profile', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='verdicts', to='matching.profile')),
            ],
        ),
        migrations.AddIndex(
            model_name='academic',
            index=models.Index(condition=models.Q(('merged_into__isnull', False)), fields=['merged_into'], name='merged_academics'),
        ),
        migrations.AddIndex(
            model_name='academic',
            index=models.Index(fields=['university', 'area', 'merged_into'], name='academics_by_place'),
        ),
        migrations.AddIndex(
            model_name='byline',
            index=models.Index(fields=['author_id'], name='matching_by_author__526280_idx'),
        ),
        migrations.AddIndex(
            model_name='byline',
            index=models.Index(fields=['surname_key'], name='matching_by_surname_41ba32_idx'),
        ),
        migrations.AddConstraint(
            model_name='careerquestion',
            constraint=models.UniqueConstraint(fields=('first', 'second'), name='one_question_per_pair'),
        ),
        migrations.AddConstraint(
            model_name='careerquestion',
            constraint=models.CheckConstraint(condition=models.Q(('first__lt', models.F('second'))), name='older_academic_first'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'running'), models.Q(('lane', ''), _negated=True)), fields=('lane',), name='one_job_per_lane'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(fields=('parent', 'fingerprint'), name='one_step_per_call'),
        ),
        migrations.AddConstraint(
            model_name='profile',
            constraint=models.UniqueConstraint(fields=('source', 'author_id'), name='one_profile_per_author_id'),
        ),
        migrations.AddConstraint(
            model_name='nomination',
            constraint=models.UniqueConstraint(fields=('academic', 'profile'), name='one_nomination_per_pair'),
        ),
        migrations.AddConstraint(
            model_name='link',
            constraint=models.UniqueConstraint(fields=('academic', 'profile'), name='one_link_per_pair'),
        ),
        migrations.AddConstraint(
            model_name='link',
            constraint=models.UniqueConstraint(condition=models.Q(('whole', True)), fields=('profile',), name='one_owner_per_profile'),
        ),
        migrations.AddConstraint(
            model_name='doubt',
            constraint=models.UniqueConstraint(fields=('academic', 'profile', 'reason'), name='one_doubt_per_reason'),
        ),
        migrations.AddConstraint(
            model_name='registryid',
            constraint=models.UniqueConstraint(fields=('academic', 'profile'), name='one_registry_id_per_pair'),
        ),
        migrations.AddIndex(
            model_name='candidate',
            index=models.Index(condition=models.Q(('predicted', True)), fields=['run', 'decision', '-probability'], name='likeliest'),
        ),
        migrations.AddConstraint(
            model_name='candidate',
            constraint=models.UniqueConstraint(fields=('run', 'academic', 'profile'), name='one_candidate_per_pair'),
        ),
        migrations.AddConstraint(
            model_name='search',
            constraint=models.UniqueConstraint(fields=('academic', 'source'), name='one_search_per_source'),
        ),
        migrations.AddConstraint(
            model_name='sighting',
            constraint=models.UniqueConstraint(fields=('academic', 'source', 'orcid'), name='one_sighting_per_term'),
        ),
        migrations.AddConstraint(
            model_name='verdict',
            constraint=models.UniqueConstraint(fields=('academic', 'profile'), name='one_verdict_per_pair'),
        ),
    ]
